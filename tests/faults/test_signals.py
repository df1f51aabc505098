import json
import os
import subprocess
import sys
from signal import SIGINT, SIGKILL, SIGTERM

import psutil
import pytest

from svmlab.stages.folders import is_whole

STORING_THE_FIT = r"open .*fit_custom/\w+\.partial/facts"
WRITING_THE_FOLDER = r"open .*/runs/.*/run\.json"
LOGGING = r"/artifacts/.*\.png"
CREATING_THE_STORE = r"rename .*new-store"
INTERRUPTED = ["Interrupted. Finished steps are kept, and will be reused."]
# scikit-learn does not return from this in any time that a test would wait.
HANGS = ("dataset=breast_cancer", "scale=none", "kernel=linear", "C=1e6", "test_size=0")


def statuses(workspace):
    return sorted(run.info.status for run in workspace.mlflow_runs())


def stop(command, number):
    command.send(number)
    assert command.finish() == (-number if number == SIGKILL else 128 + number)
    assert command.err == ([] if number == SIGKILL else INTERRUPTED)


@pytest.mark.parametrize("number", [SIGINT, SIGTERM, SIGKILL])
def test_a_run_stopped_at_each_step_in_turn_is_completed_once(workspace, start, quick, number):
    for moment in (STORING_THE_FIT, WRITING_THE_FOLDER):
        stop(start(workspace.root, *quick, hold_at=moment), number)
        assert not any(map(is_whole, workspace.root.glob("outputs/runs/*")))
        assert statuses(workspace) == []
    client = workspace.client  # opened before, so that it closes no run itself
    stop(start(workspace.root, *quick, hold_at=LOGGING), number)
    (run,) = client.search_runs(["1"])
    assert run.info.status == ("RUNNING" if number == SIGKILL else "KILLED")

    last = start(workspace.root, *quick)
    assert last.finish() == 0
    assert "Reused:  prepare, fit_custom, compare, plot" in last.out
    assert [run.info.status for run in client.search_runs(["1"])] == ["FINISHED", "KILLED"]
    assert not list(workspace.root.glob("outputs/**/*.partial"))


def test_a_run_whose_process_lives_is_left_open(computed, start, quick):
    live = start(computed.root, *quick, hold_at=LOGGING)
    assert statuses(computed) == ["RUNNING"]  # this opens the store, as any command does
    assert live.finish() == 0
    assert statuses(computed) == ["FINISHED"]


def test_a_dead_run_in_a_deleted_experiment_breaks_nothing(computed, start, quick):
    client = computed.client
    stop(start(computed.root, *quick, hold_at=LOGGING), SIGKILL)
    client.delete_experiment("1")
    computed.svmlab(*quick)
    assert statuses(computed) == ["FINISHED"]


def test_a_store_whose_creation_was_killed_is_made_anew(computed, start, quick):
    (computed.root / "outputs" / "mlflow.db").unlink()
    stop(start(computed.root, *quick, hold_at=CREATING_THE_STORE), SIGKILL)
    assert start(computed.root, *quick).finish() == 0
    assert statuses(computed) == ["FINISHED"]
    assert not list(computed.root.glob("outputs/new-store*"))


def test_an_interrupt_that_python_drops_is_repeated():
    code = """
import signal, time
from svmlab.cli.signals import catch_signals

class Drops:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

catch_signals()
try:
    Drops()
    time.sleep(60)
except KeyboardInterrupt:
    print("stopped")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")


def reference_of(command, workspace, wait_until):
    wait_until(lambda: list(workspace.root.glob("outputs/cache/fit_reference/*.partial")))
    (child,) = wait_until(psutil.Process(command.process.pid).children)
    wait_until(lambda: child.cpu_times().user > 0.05)
    return child


def test_ctrl_c_stops_a_hanging_reference_and_keeps_our_fit(workspace, start, wait_until):
    command = start(workspace.root, "run", *HANGS)
    child = reference_of(command, workspace, wait_until)
    stop(command, SIGINT)
    assert not child.is_running()
    assert any(map(is_whole, workspace.root.glob("outputs/cache/fit_custom/*/")))


def test_a_killed_reference_is_recorded_and_tried_again(workspace, start, wait_until):
    for number in (SIGKILL, SIGTERM):
        command = start(workspace.root, "run", *HANGS)
        reference_of(command, workspace, wait_until).send_signal(number)
        assert command.finish() == 0
        run = workspace.mlflow_runs()[0]
        assert run.data.tags["verdict"] == "not_compared"
        assert run.data.tags["verdict_reason"] == f"scikit-learn was stopped by {number.name}"
        assert run.data.metrics["custom/accuracy_train"] > 0.95
        assert run.outputs.model_outputs
    assert run.data.tags["reused"] == "prepare, fit_custom"


@pytest.mark.parametrize(
    ("number", "send"), [(SIGINT, os.killpg), (SIGTERM, os.kill), (SIGKILL, os.kill)]
)
def test_a_stage_ends_with_dvc_and_is_not_taken_for_done(workspace, wait_until, number, send):
    stages = {"prepare": {"cmd": "svmlab stage prepare", "outs": ["outputs/dvc/prepare"]}}
    (workspace.root / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    workspace.commit()
    options = {"cwd": workspace.root, "start_new_session": True, "stderr": subprocess.PIPE}
    with subprocess.Popen(["dvc", "repro"], text=True, **options) as dvc:
        wait_until((workspace.root / "outputs" / "dvc" / "stage.lock").exists)
        send(dvc.pid, number)
        errors = dvc.communicate()[1]  # the pipe closes once the stage has ended too
    assert INTERRUPTED[0] in errors
    assert dvc.returncode != 0
    assert not (workspace.root / "dvc.lock").exists()
    assert not (workspace.root / "outputs" / "dvc" / "prepare").exists()
