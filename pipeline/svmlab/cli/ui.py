"""`svmlab ui`: MLflow's own UI on this project's store, opened at the table of runs."""

import os
import socket
import subprocess
import sys
import time
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from svmlab.cli.config import compose_config
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.tracking.server import without_credentials
from svmlab.tracking.store import Store

HOST = "127.0.0.1"
USUAL_PORT = 5000


def main(arguments: Namespace) -> None:
    project = Project.find()
    store = Store(project.outputs)
    experiment_id = store.experiment_id(compose_config(project.conf)["tracking"]["experiment"])
    page = f"/#/experiments/{experiment_id}/runs?workflowType=machine_learning"
    if store.uri.startswith(("http://", "https://")):  # that server has a UI of its own
        _open(store.uri.rstrip("/") + page, arguments)
        return
    port = _free_port(arguments.port)
    with suppress(KeyboardInterrupt), _server(store, port) as server:
        while server.poll() is None and not _is_listening(port):
            time.sleep(0.1)
        if server.poll() is None:
            _open(f"http://{HOST}:{port}{page}", arguments)
            print("Ctrl-C stops it.", flush=True)
        if server.wait():
            raise UserError("MLflow's server stopped; its own message is above.")


@contextmanager
def _server(store: Store, port: int) -> Iterator[subprocess.Popen]:
    options = {
        "default-artifact-root": store.artifacts.as_uri(),
        "host": HOST,
        "port": port,
        "workers": 1,
        "uvicorn-opts": "--log-level warning",
    }
    command = [sys.executable, "-m", "mlflow", "server", "--no-serve-artifacts"]
    command += [f"--{name}={value}" for name, value in options.items()]
    # Its job runner is for GenAI features, and would start many more processes.
    environment = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PYTHONWARNINGS": "ignore"}
    environment |= os.environ
    environment["MLFLOW_BACKEND_STORE_URI"] = store.uri  # `ps` would show a password in an option
    server = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
    try:
        yield server
    finally:
        server.terminate()
        server.wait()


def _free_port(wanted: int | None) -> int:
    for port in [USUAL_PORT, 0] if wanted is None else [wanted]:
        with suppress(OSError, OverflowError), socket.create_server((HOST, port)) as probe:
            return probe.getsockname()[1]
    raise UserError(f"Port {wanted} is taken or not allowed; give another, or leave --port out.")


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _open(address: str, arguments: Namespace) -> None:
    print(f"The runs are at {without_credentials(address)}", flush=True)
    if not arguments.no_browser:
        webbrowser.open(address)
