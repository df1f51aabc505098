"""Commands in processes of their own, which can be held at a chosen moment."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

# They are forked from a process that has done the imports, which is most of what a run costs.
FORKS = multiprocessing.get_context("forkserver")
IMPORTS = ["svmlab.tracking", "svmlab.cli.run", "svmlab.stages.fit", "svmlab.stages.plot"]
IMPORTS += ["svmlab.tracking.runs", "mlflow.store.tracking.sqlalchemy_store", "skops.io"]

COMMAND = """
import os, re, signal, sys
from svmlab.cli import main

def hold(event, details):
    global moment
    watched = event in ("open", "os.rename", "http.client.send")
    if moment and watched and re.search(moment, f"{event} {details}"):
        moment = None
        os.kill(os.getpid(), signal.SIGSTOP)

os.setsid()
os.chdir(root)
os.environ.clear()
os.environ.update(environment)
for number in (1, 2):
    os.dup2(os.open(f"{logs}/{number}", os.O_WRONLY | os.O_CREAT), number)
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(hold)
sys.argv = ["svmlab", *words]
sys.exit(main())
"""


def _wait_until(condition):
    deadline = time.monotonic() + 300  # only so that a failing test ends
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@dataclass
class Command:
    process: multiprocessing.Process
    logs: Path

    def is_held(self):
        assert self.process.is_alive(), self.err
        return psutil.Process(self.process.pid).status() == psutil.STATUS_STOPPED

    def send(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def finish(self):
        """Let it go on, and return its exit status."""
        self.send(signal.SIGCONT)
        _wait_until(lambda: not self.process.is_alive())
        return self.process.exitcode

    @property
    def out(self):
        return (self.logs / "1").read_text()

    @property
    def err(self):
        """Without what a slow machine or a first run adds."""
        lines = (self.logs / "2").read_text().splitlines()
        return [line for line in lines if " s, " not in line and "is compiling" not in line]


@pytest.fixture
def start(tmp_path_factory):
    """`hold_at` is a pattern for an audit event and its arguments. It is stopped before that."""
    FORKS.set_forkserver_preload(IMPORTS)
    commands = []

    def begin(root, *words, hold_at=None):
        logs = tmp_path_factory.mktemp("logs")
        names = {"root": root, "words": words, "moment": hold_at, "logs": logs}
        names["environment"] = dict(os.environ)
        commands.append(Command(FORKS.Process(target=exec, args=(COMMAND, names)), logs))
        commands[-1].process.start()
        if hold_at:
            _wait_until(commands[-1].is_held)
        return commands[-1]

    yield begin
    for command in commands:
        if command.process.is_alive():
            command.send(signal.SIGKILL)


@pytest.fixture(scope="session")
def wait_until():
    return _wait_until


@pytest.fixture(scope="session")
def quick():
    return ("run", "dataset=moons", "dataset.n_samples=60", "reference=none")


@pytest.fixture(scope="session")
def _cache(make_workspace, quick):
    workspace = make_workspace()
    workspace.svmlab(*quick)
    return workspace.root / "outputs" / "cache"


@pytest.fixture
def computed(workspace, _cache):
    """A project with an empty store, in which `quick` has nothing left to compute."""
    shutil.copytree(_cache, workspace.root / "outputs" / "cache")
    return workspace


@pytest.fixture(scope="session")
def isolated():
    """The start of a command that runs a script with mounts and a network of its own."""
    command = ["unshare", "--mount", "--net", "sh", "-ec"]
    trial = [*command, "mount -t tmpfs none /mnt"]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("needs the right to make Linux namespaces")
    return command
