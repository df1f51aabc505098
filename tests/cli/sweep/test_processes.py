"""Sweeps in real processes: on joblib, stopped by signals, and logging to a server."""

import json
import os
import signal
import socket
import subprocess

import joblib
import psutil
import pytest
from mlflow import MlflowClient

QUICK = ("dataset=moons", "dataset.n_samples=80", "reference=none")
JOBLIB = ("hydra/launcher=joblib", "hydra.launcher.n_jobs=2")
BOTH = {"C=1": "FINISHED", "C=2": "FINISHED"}


@pytest.fixture
def second_job_held(hold_job):
    return hold_job(*QUICK, "C=2")


def kill_workers(sweep):
    for worker in psutil.Process(sweep.pid).children():
        if "LokyProcess" in " ".join(worker.cmdline()):
            worker.kill()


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
    workspace, second_job_held, background, wait_for, sweeps, finished_children, number, launcher
):
    command = ("run", "-m", *QUICK, "C=1,2")
    options = {"cwd": workspace.root, "stderr": subprocess.PIPE, "start_new_session": True}
    with background("svmlab", *command, *launcher, **options) as sweep:
        (first,) = wait_for(finished_children)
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
    workspace, second_job_held, background, wait_for, sweeps, finished_children, jobs_begun
):
    command = ("svmlab", "run", "-m", *QUICK, "C=2,1", *JOBLIB)
    with background(*command, cwd=workspace.root, stderr=subprocess.DEVNULL) as sweep:
        wait_for(finished_children)
        wait_for(lambda: jobs_begun() == 2)
        kill_workers(sweep)
        assert sweep.wait(120) == 1
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == {"C=1": "FINISHED", "C=2": "FAILED"}
    assert "process died" in logged.children["C=2"].data.tags["failure"]


def test_jobs_that_die_together_are_each_tried_again(
    workspace, hold_job, background, wait_for, sweeps, jobs_begun
):
    locks = [hold_job(*QUICK, C) for C in BOTH]
    with background("svmlab", "run", "-m", *QUICK, "C=1,2", *JOBLIB, cwd=workspace.root) as sweep:
        wait_for(lambda: jobs_begun() == 2)
        kill_workers(sweep)
        for lock in locks:
            lock.release()
        assert sweep.wait(120) == 0
    assert sweeps(workspace.client)[0].statuses == BOTH


def test_the_same_sweep_started_twice_runs_once(
    workspace, second_job_held, background, wait_for, sweeps, finished_children
):
    command = ("svmlab", "run", "-m", *QUICK, "C=1,2")
    with background(*command, cwd=workspace.root) as first:
        wait_for(finished_children)
        with background(*command, cwd=workspace.root, stdout=subprocess.PIPE) as second:
            assert "waiting for it" in second.stdout.readline()
            second_job_held.release()
            assert "2 of 2 jobs are in MLflow already" in second.communicate(timeout=120)[0]
        assert (first.wait(120), second.returncode) == (0, 0)
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == BOTH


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
