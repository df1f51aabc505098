import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from svmlab.stages.child import ChildError, call_in_child

# Under a hard margin, scikit-learn never returns from the four corners of XOR.
HANGS = """
import os
from sklearn.svm import SVC
from svmlab.stages.child import call_in_child

def hang():
    print(os.getpid(), flush=True)
    SVC(kernel="linear", C=float("inf")).fit([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1])

if __name__ == "__main__":
    call_in_child(hang, (), None, lambda text: None)
"""


def test_the_result_comes_from_another_process():
    assert call_in_child(os.getpid, (), None, print) != os.getpid()


@pytest.mark.parametrize(
    ("function", "argument", "limit", "words"),
    [
        (time.sleep, 600, 0.3, "did not finish within its limit of 0.3 s"),
        (int, "x", None, "failed with ValueError: invalid literal"),
        (os._exit, 3, None, "ended with exit status 3"),
    ],
)
def test_a_call_without_a_result_says_why(function, argument, limit, words):
    with pytest.raises(ChildError, match=words):
        call_in_child(function, (argument,), limit, print)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_the_child_ends_with_its_parent(tmp_path, name):
    (tmp_path / "hangs.py").write_text(HANGS)
    command = [sys.executable, tmp_path / "hangs.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(getattr(signal, name))
        try:
            parent.communicate(timeout=60)  # the pipe closes once both have ended
        except subprocess.TimeoutExpired:
            child.kill()
            raise
    assert parent.returncode == -getattr(signal, name)
