"""Projects in temporary folders, with a real MLflow store, to run commands in."""

import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest

import svmlab.tracking  # noqa: F401  (switches MLflow's telemetry off before any test imports it)
from svmlab.cli import main

REPOSITORY = Path(__file__).resolve().parents[1]
PROJECT_FILES = ("dvc.yaml", "params.yaml", ".gitignore", ".dvcignore")
PROJECT_FILES += (".dvc/config", ".dvc/.gitignore")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@dataclass
class Workspace:
    root: Path

    def svmlab(self, *arguments, cwd=".", check=True):
        """Run the command in this process, which saves the seconds that its imports take."""
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.root / cwd), redirect_stdout(out), redirect_stderr(err):
            status = main([str(word) for word in arguments])
        assert status == 0 or not check, err.getvalue()
        return Outcome(status, out.getvalue(), err.getvalue())

    def run(self, *overrides, **options):
        """`svmlab run`; return the new folder's record, with `folder` and `out` added."""
        before = set(self.root.glob("outputs/runs/*"))
        outcome = self.svmlab("run", *overrides, **options)
        (folder,) = set(self.root.glob("outputs/runs/*")) - before
        record = json.loads((folder / "run.json").read_bytes())
        return record | {"folder": folder, "out": outcome.out}

    def shell(self, *command, check=True, env=None):
        done = subprocess.run(
            command, cwd=self.root, env=os.environ | (env or {}), capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def commit(self):
        if not (self.root / ".git").exists():
            self.shell("git", "init", "--quiet")
            self.shell("git", "config", "user.name", "Test")
            self.shell("git", "config", "user.email", "test@example.invalid")
        self.shell("git", "add", "--all")
        self.shell("git", "commit", "--quiet", "--message", "Save")

    @property
    def client(self):
        from svmlab.tracking.store import Store

        return Store(self.root / "outputs").client

    def mlflow_runs(self, experiment="svmlab"):
        """Newest first."""
        client = self.client
        found = client.get_experiment_by_name(experiment)
        return client.search_runs([found.experiment_id]) if found else []


@pytest.fixture(scope="session", autouse=True)
def _environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("MLFLOW_TRACKING_URI", "DVC_ROOT", "FORCE_COLOR", "DISPLAY"):
            patch.delenv(name, raising=False)
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.setenv("DVC_NO_ANALYTICS", "1")
        for name in ("DVC_SITE_CACHE_DIR", "DVC_GLOBAL_CONFIG_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp("dvc")))
        yield


@pytest.fixture(scope="session")
def _empty_store(tmp_path_factory):
    from svmlab.tracking.store import Store

    outputs = tmp_path_factory.mktemp("store")
    Store(outputs)
    return outputs / "mlflow.db"


@pytest.fixture(scope="session")
def make_workspace(tmp_path_factory, request):
    """`project=False` gives a folder without conf/, and `store=False` one without a store."""

    def make(name="project", *, project=True, store=True):
        root = tmp_path_factory.mktemp("workspace") / name
        root.mkdir()
        if project:
            shutil.copytree(REPOSITORY / "conf", root / "conf")
            (root / ".dvc").mkdir()
            for file in PROJECT_FILES:
                shutil.copy(REPOSITORY / file, root / file)
        if store:  # copied, since creating one takes seconds
            (root / "outputs").mkdir()
            shutil.copy(request.getfixturevalue("_empty_store"), root / "outputs")
        return Workspace(root)

    return make


@pytest.fixture
def workspace(make_workspace):
    return make_workspace()


@pytest.fixture
def serve():
    """Start a command with a free `--port` on loopback, and return that port once it answers."""
    servers = []

    def start(command, cwd, env=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = probe.getsockname()
        command, env = [*command, "--port", str(address[1])], os.environ | (env or {})
        servers.append(subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True))
        deadline = time.monotonic() + 300
        while servers[-1].poll() is None and time.monotonic() < deadline:
            with suppress(ConnectionError), socket.create_connection(address):
                return address[1]
            time.sleep(0.1)
        pytest.fail(f"{command} did not start")

    yield start
    for server in servers:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGTERM)
        server.wait()


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def shared_data():
    """Public data sets, which are not part of the project."""
    folder = REPOSITORY.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"no public data sets in {folder}")
    return folder


@pytest.fixture(scope="session")
def make_settings(tmp_path_factory):
    from svmlab.cli.config import compose_config
    from svmlab.stages.settings import load_settings

    root = tmp_path_factory.mktemp("root")

    def make(*overrides, **options):
        return load_settings(compose_config(REPOSITORY / "conf", overrides), root, **options)

    return make
