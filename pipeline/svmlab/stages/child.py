"""Call a function in a child process: the only way to stop compiled code that does not return."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from svmlab.stages.graph import Report

T = TypeVar("T")

# A fork starts at once, with the imports and the data in place. It is safe only on Linux.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


class ChildError(Exception):
    """The call gave no result. The message follows the name of whatever was called."""


class ChildLost(ChildError):
    """It was killed or ran out of memory, which need not happen again."""


def call_in_child(
    function: Callable[..., T], arguments: tuple, limit: float | None, report: Report
) -> T:
    receiver, sender = _CONTEXT.Pipe(duplex=False)
    child = _CONTEXT.Process(target=_serve, args=(sender, function, arguments), daemon=True)
    try:
        # Python warns of forking beside threads; ours are idle pools, which the child never uses.
        with sender, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            child.start()
        _wait(receiver, limit, report)
        result = receiver.recv()
    except EOFError:
        child.join()
        raise ChildLost(_ending(child.exitcode)) from None
    finally:
        if child.pid:
            child.kill()
            child.join()
        receiver.close()
    if isinstance(result, ChildError):
        raise result
    return result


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


def _serve(sender: Connection, function: Callable[..., Any], arguments: tuple) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends this process
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    warnings.simplefilter("ignore")
    try:
        result = function(*arguments)
    except MemoryError:
        result = ChildLost("ran out of memory")
    except Exception as error:
        result = ChildError(f"failed with {type(error).__name__}: {' '.join(str(error).split())}")
    sender.send(result)


def _exit_with_parent() -> None:
    _CONTEXT.parent_process().join()
    os._exit(1)
