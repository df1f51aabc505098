"""Sweeps in real processes: on joblib, stopped by signals, and logging to a server."""

import json
import os
import signal
import socket
import subprocess

import joblib
import psutil
import pytest
from filelock import FileLock
from mlflow import MlflowClient

from svmlab.stages.fingerprints import stage_fingerprints

QUICK = ("dataset=moons", "dataset.n_samples=80", "reference=none")
JOBLIB = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
BOTH = {"C=1": "FINISHED", "C=2": "FINISHED"}


@pytest.fixture
def second_job_held(workspace, make_settings):
    """The job C=2 waits for this lock, so a test decides how far the sweep gets."""
    fingerprint = stage_fingerprints(make_settings(*QUICK, "C=2", sweep=True))["fit_custom"]
    path = workspace.root / "outputs" / "cache" / "fit_custom" / f"{fingerprint[:32]}.lock"
    path.parent.mkdir(parents=True)
    with FileLock(path) as lock:
        yield lock


def finished_children(workspace):
    runs = workspace.mlflow_runs()
    return [r for r in runs if "mlflow.parentRunId" in r.data.tags and r.info.status == "FINISHED"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_joblib_starts_without_a_store_and_shares_the_cores(make_workspace, sweeps):
    workspace = make_workspace(project=False, store=False)
    workspace.shell("svmlab", "run", "-m", *QUICK[:2], "C=1,2", *JOBLIB)
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == BOTH
    assert {run.data.tags["verdict"] for run in logged.children.values()} == {"agree"}
    records = workspace.root.glob("outputs/sweeps/*/*/run.json")
    pools = [p for path in records for p in json.loads(path.read_bytes())["provenance"]["blas"]]
    assert {pool["num_threads"] for pool in pools} == {max(1, joblib.cpu_count() // 2)}


@pytest.mark.parametrize(
    ("number", "launcher"),
    [(signal.SIGTERM, ()), (signal.SIGINT, JOBLIB), (signal.SIGKILL, JOBLIB)],
    ids=["SIGTERM", "SIGINT-joblib", "SIGKILL-joblib"],
)
def test_a_stopped_sweep_resumes_where_it_was(
    workspace, second_job_held, background, wait_for, sweeps, number, launcher
):
    command = ("run", "-m", *QUICK, "C=1,2")
    options = {"cwd": workspace.root, "stderr": subprocess.PIPE, "start_new_session": True}
    with background("svmlab", *command, *launcher, **options) as sweep:
        (first,) = wait_for(lambda: finished_children(workspace))
        assert sweeps(workspace.client)[0].parent.info.status == "RUNNING"
        workers = psutil.Process(sweep.pid).children(recursive=True)
        (os.killpg if number == signal.SIGINT else os.kill)(sweep.pid, number)
        _, errors = sweep.communicate(timeout=120)
    assert sweep.returncode == (-number if number == signal.SIGKILL else 128 + number)
    assert "Traceback" not in errors
    wait_for(lambda: not any(map(is_alive, workers)))
    assert sweeps(workspace.client)[0].parent.info.status == "KILLED"

    second_job_held.release()
    outcome = workspace.svmlab(*command)
    (logged,) = sweeps(workspace.client)
    assert (logged.parent.info.status, logged.statuses) == ("FINISHED", BOTH)
    assert logged.children["C=1"].info.run_id == first.info.run_id
    assert logged.parent.data.metrics["sweep/jobs"] == 2
    assert outcome.out.count("reused") == 1


def test_a_worker_that_dies_fails_its_job_alone(
    workspace, second_job_held, background, wait_for, sweeps
):
    command = ("svmlab", "run", "-m", *QUICK, "C=2,1", *JOBLIB)
    with background(*command, cwd=workspace.root, stderr=subprocess.DEVNULL) as sweep:
        wait_for(lambda: finished_children(workspace))
        wait_for(lambda: len(list(workspace.root.glob("outputs/sweeps/*/.jobs*/*.json"))) == 2)
        for worker in psutil.Process(sweep.pid).children():
            if "LokyProcess" in " ".join(worker.cmdline()):
                worker.kill()
        assert sweep.wait(120) == 1
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == {"C=1": "FINISHED", "C=2": "FAILED"}
    assert "process died" in logged.children["C=2"].data.tags["failure"]


def test_a_sweep_without_its_server_is_ranked_and_a_repeat_logs_it(
    workspace, background, wait_for, sweeps, server_command, free_port, monkeypatch
):
    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", free_port)) == 0

    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri := f"http://127.0.0.1:{free_port}")
    command = ("run", "-m", *QUICK, "C=1,2")
    down = workspace.svmlab(*command, check=False)
    assert down.status == 1
    assert "Best:" in down.out
    assert "MLflow" in down.err.splitlines()[-1]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with background(*server_command(workspace.root / "outputs", free_port), **quiet):
        wait_for(is_up)
        assert workspace.svmlab(*command).out.count("(reused)") == 2
        repeat = workspace.svmlab(*command)
        (logged,) = sweeps(client := MlflowClient(uri))
        assert len(client.list_artifacts(logged.parent.info.run_id, "plots")) == 4
    assert logged.statuses == BOTH
    assert "2 of 2 jobs are in MLflow already" in repeat.out
