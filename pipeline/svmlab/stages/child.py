"""Call a function in a child process: the only way to stop compiled code that does not return."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from svmlab.stages.graph import Report

T = TypeVar("T")

# A fork starts at once, with the imports and the data in place. It is safe only on Linux.
FORKS = sys.platform == "linux"
_CONTEXT: Any = multiprocessing.get_context("fork" if FORKS else "spawn")


class ChildError(Exception):
    """The call gave no result. The message follows the name of whatever was called."""


class ChildLost(ChildError):
    """It was killed or ran out of memory, which need not happen again."""


def call_in_child(
    function: Callable[..., T], arguments: tuple, limit: float | None, report: Report
) -> T:
    with started(partial(_answer, function, arguments)) as (child, pipe):
        _wait(pipe, limit, report)
        try:
            result = pipe.recv()
        except EOFError:
            child.join()
            raise ChildLost(_ending(child.exitcode)) from None
    if isinstance(result, ChildError):
        raise result
    return result


@contextmanager
def started(work: Callable[[Connection], None]) -> Iterator[tuple[Any, Connection]]:
    """A process, and our end of the pipe that it is given. It ends with the block, or with us."""
    ours, theirs = _CONTEXT.Pipe()
    child = _CONTEXT.Process(target=_serve, args=(work, theirs), daemon=True)
    try:
        # Python warns of forking beside threads; ours are idle pools, which a child makes anew.
        with theirs, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child.start()
        yield child, ours
    finally:
        if child.pid:
            child.kill()
            child.join()
        ours.close()


def _ending(status: int) -> str:
    if status >= 0:
        return f"ended with exit status {status}"
    return f"was stopped by {signal.Signals(-status).name}"


def _wait(receiver: Connection, limit: float | None, report: Report) -> None:
    deadline = time.monotonic() + (limit or float("inf"))
    while not receiver.poll(min(0.2, max(0, deadline - time.monotonic()))):
        if time.monotonic() >= deadline:
            raise ChildError(f"did not finish within its limit of {limit:g} s")
        report(f"limit {limit:g} s" if limit else "no time limit")


def _serve(work: Callable[[Connection], None], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends this process
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    work(pipe)


def _answer(function: Callable[..., Any], arguments: tuple, pipe: Connection) -> None:
    warnings.simplefilter("ignore")
    try:
        result = function(*arguments)
    except MemoryError:
        result = ChildLost("ran out of memory")
    except Exception as error:
        result = ChildError(f"failed with {type(error).__name__}: {' '.join(str(error).split())}")
    pipe.send(result)


def _exit_with_parent() -> None:
    _CONTEXT.parent_process().join()
    os._exit(1)
