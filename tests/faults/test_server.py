"""A real tracking server that is down at the start, or hangs or dies midway."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest

from svmlab.errors import UserError
from svmlab.tracking.store import Store

UPLOADING = r"send .*PUT .*\.png"


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def serving(root, port, wait_until):
    """Yield a function that sends a signal to all of the server's processes."""
    command = [sys.executable, "-m", "mlflow", "server", f"--port={port}", "--workers=1"]
    command += ["--host=127.0.0.1", "--backend-store-uri=sqlite:///outputs/mlflow.db"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with subprocess.Popen(command, cwd=root, env=environment, start_new_session=True) as server:
        try:
            wait_until(lambda: is_listening(port) or server.poll() is not None)
            yield lambda number: os.killpg(server.pid, number)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)


def test_results_outlast_a_server_that_is_down_and_are_logged_later(
    workspace, make_workspace, start, quick, port, wait_until, monkeypatch
):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://user:secret@127.0.0.1:{port}")
    silence = f"The MLflow server at http://127.0.0.1:{port} does not answer"

    def check_failure(command):
        assert command.finish() == 1
        (line,) = command.err
        assert line.startswith(f"Error: {silence}. Start it")
        assert "secret" not in line + command.out
        assert "Results: outputs/runs/" in command.out

    first = start(workspace.root, *quick)
    check_failure(first)
    assert first.out.startswith(f"Note: {silence}")  # ahead of the work

    with serving(make_workspace().root, port, wait_until) as send:
        address = workspace.svmlab("ui", "--no-browser").out
        assert address.startswith(f"The runs are at http://127.0.0.1:{port}/#")
        midway = start(workspace.root, *quick, hold_at=UPLOADING)
        assert [run.info.status for run in workspace.mlflow_runs()] == ["RUNNING"]
        copy = shutil.copytree(workspace.root, workspace.root.with_name("copy"))
        assert Store(copy / "outputs").client.search_runs(["1"])[0].info.status == "RUNNING"
        send(signal.SIGSTOP)
        check_failure(midway)
        send(signal.SIGCONT)

        assert workspace.run(*quick[1:])["reused"] == ["prepare", "fit_custom", "compare", "plot"]
        assert [run.info.status for run in workspace.mlflow_runs()] == ["FINISHED", "KILLED"]

        midway = start(workspace.root, *quick, "tracking.experiment=other", hold_at=UPLOADING)
        send(signal.SIGKILL)
        check_failure(midway)


def test_a_database_server_that_cannot_be_reached_is_not_retried(tmp_path, port, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"postgresql://user:secret@127.0.0.1:{port}/runs")
    with pytest.raises(UserError, match=r"needs the driver psycopg|connection") as caught:
        Store(tmp_path)
    assert "secret" not in str(caught.value)
