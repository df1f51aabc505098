"""A second process, for Python work that would otherwise leave the other cores idle.

One serves all of a command's jobs: after each fork, both sides pay for every page they write to.
"""

import atexit
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection

from svmlab.stages.child import FORKS, started

_lifetime = ExitStack()


def is_worthwhile(n_jobs: int | None) -> bool:
    from svmlab.svm.threads import thread_count  # slow, and a run that reuses all does without

    return FORKS and thread_count(n_jobs) > 1


@contextmanager
def doing(work: Callable[[], object]) -> Iterator[None]:
    """The work has ended when the block has. Whether it succeeded is for the caller to see."""
    sent = answered = False
    try:
        with suppress(OSError):  # it has died, or cannot be started
            _pipe().send(work)
            sent = True
        yield
        with suppress(OSError, EOFError):
            answered = sent and _pipe().recv()
    finally:
        if not answered:
            dismiss()


@atexit.register
def dismiss() -> None:
    _pipe.cache_clear()
    _lifetime.close()


@cache
def _pipe() -> Connection:
    return _lifetime.enter_context(started(_serve))[1]


def _serve(pipe: Connection) -> None:
    with suppress(Exception):
        while True:
            pipe.recv()()
            pipe.send(True)
