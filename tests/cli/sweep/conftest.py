import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import psutil
import pytest
from filelock import FileLock

from svmlab.stages.fingerprints import stage_fingerprints


@dataclass
class Logged:
    parent: object
    children: dict

    @property
    def statuses(self):
        return {name: run.info.status for name, run in self.children.items()}


@pytest.fixture(scope="session")
def sweeps():
    """An experiment's sweeps, newest first, with their children by name."""

    def find(client, experiment="svmlab"):
        runs = client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
        found = []
        for parent in (run for run in runs if "sweep_key" in run.data.tags):
            own = [r for r in runs if r.data.tags.get("mlflow.parentRunId") == parent.info.run_id]
            found.append(Logged(parent, {run.info.run_name: run for run in own}))
            assert len(found[-1].children) == len(own), "a job was logged twice"
        return found

    return find


@pytest.fixture
def hold_job(workspace, make_settings):
    """The job with these overrides waits for a lock, so a test decides how far the sweep gets."""

    def hold(*overrides):
        fingerprint = stage_fingerprints(make_settings(*overrides, sweep=True))["fit_custom"]
        path = workspace.root / "outputs" / "cache" / "fit_custom" / f"{fingerprint[:32]}.lock"
        path.parent.mkdir(parents=True, exist_ok=True)
        return locks.enter_context(FileLock(path))

    with ExitStack() as locks:
        yield hold


@pytest.fixture
def jobs_begun(workspace):
    return lambda: len(list(workspace.root.glob("outputs/sweeps/*/.jobs*/*.json")))


@pytest.fixture
def finished_children(workspace):
    return lambda: [
        run
        for run in workspace.mlflow_runs()
        if "mlflow.parentRunId" in run.data.tags and run.info.status == "FINISHED"
    ]


@pytest.fixture(scope="session")
def wait_for():
    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (value := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.05)
        return value

    return wait


@pytest.fixture(scope="session")
def background():
    """A process that ends with the block, and its children with it."""

    @contextmanager
    def start(*command, **options):
        with subprocess.Popen([str(word) for word in command], text=True, **options) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    family = psutil.Process(process.pid).children(recursive=True)
                    process.kill()
                    for member in filter(psutil.Process.is_running, family):
                        member.kill()

    return start


@pytest.fixture(scope="session")
def server_command():
    """A real tracking server on loopback, with its store and artifacts in `folder`."""

    def command(folder, port):
        options = {
            "backend-store-uri": f"sqlite:///{folder}/mlflow.db",
            "artifacts-destination": folder / "served",
            "host": "127.0.0.1",
            "port": port,
            "workers": 1,
        }
        words = ["env", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false", sys.executable, "-m", "mlflow"]
        return [*words, "server", *(f"--{name}={value}" for name, value in options.items())]

    return command


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
