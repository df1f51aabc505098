import os
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from svmlab.stages import helper
from svmlab.stages.child import FORKS

pytestmark = pytest.mark.skipif(not FORKS, reason="the helper is a fork")


@pytest.fixture
def helper_pid(tmp_path):
    def ask():
        with helper.doing(partial(write_pid, tmp_path / "pid")):
            pass
        return int((tmp_path / "pid").read_text())

    yield ask
    helper.dismiss()


def write_pid(path):
    time.sleep(0.05)
    path.write_text(str(os.getpid()))


def test_one_other_process_does_all_the_work_and_is_waited_for(helper_pid):
    assert helper_pid() == helper_pid() != os.getpid()


@pytest.mark.parametrize("work", [partial(int, "x"), partial(os._exit, 3)])
def test_a_helper_that_fails_is_replaced(helper_pid, work, capfd):
    first = helper_pid()
    with helper.doing(work):
        pass
    assert helper_pid() != first
    assert not capfd.readouterr().err


def test_an_interrupt_ends_its_work(helper_pid):
    first = helper_pid()
    with pytest.raises(KeyboardInterrupt), helper.doing(partial(time.sleep, 600)):
        raise KeyboardInterrupt
    assert not psutil.pid_exists(first)


def test_it_ends_quietly_with_a_program_that_never_dismisses_it():
    code = "from svmlab.stages import helper, cache\nwith helper.doing(int): pass"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


def test_its_plots_are_those_of_a_run_without_it(workspace):
    settings = ("dataset=moons", "dataset.n_samples=80", "cv=3")
    runs = [workspace.run(*settings, f"n_jobs={n_jobs}") for n_jobs in (1, 2)]
    alone, helped = ({p.name: p.read_bytes() for p in r["folder"].glob("plots/*")} for r in runs)
    assert len(alone) == 5
    assert alone == helped
    assert "plot" not in runs[1]["reused"]
