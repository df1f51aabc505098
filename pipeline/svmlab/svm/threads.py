"""Threads for compiled functions that release the GIL.

Numba's own threading layers abort when two Python threads enter them, or do not survive a fork.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_cores = cache(joblib.cpu_count)  # it knows of affinity masks and containers' quotas
_pool = cache(lambda: ThreadPoolExecutor(max(_cores(), 32), "svmlab"))


def thread_count(n_jobs: int | None) -> int:
    """`n_jobs` as joblib reads it, but None means all the cores that this process may use."""
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)
    share = os.environ.get("OMP_NUM_THREADS", "")  # joblib sets it in its worker processes
    if share.isdigit():
        return max(1, min(int(share), _cores()))
    backend, _ = joblib.parallel.get_active_backend()
    return 1 if backend.nesting_level else _cores()


class Team:
    """The calling thread and `size - 1` helpers."""

    def __init__(self, size: int, failures: list[BaseException] | None = None) -> None:
        self.size = size
        self._failures = [] if failures is None else failures

    def check(self) -> None:
        """Stop this thread's work if another's has failed or was interrupted."""
        if self._failures:
            raise CancelledError

    def together(self, work: Callable[..., None], *arguments: Any) -> None:
        """Call `work` on every thread. Each call must take tasks until none is left."""
        helpers = [_pool().submit(work, *arguments) for _ in range(self.size - 1)]
        work(*arguments)
        for helper in helpers:
            if not helper.cancel():  # one that has not started has nothing left to do
                helper.result()

    def map(
        self, worker: Callable[["Team"], Callable[[Item], Result]], items: Sequence[Item]
    ) -> list[Result]:
        """Each thread builds its function with `worker`, and applies it to some of the items."""
        results: list[Any] = [None] * len(items)
        queue = iter(list(enumerate(items)))

        def work() -> None:
            try:
                function = worker(Team(1, self._failures))
                for position, item in queue:
                    self.check()
                    results[position] = function(item)
            except BaseException as error:
                self._failures.append(error)

        try:
            self.together(work)
        except BaseException as error:  # Ctrl-C while waiting for the helpers
            self._failures.append(error)
        if self._failures:
            raise self._failures[0]
        return results


class _SerialBlas:
    """Holds BLAS to one thread while any of ours uses it: its rounding depends on their number."""

    def __init__(self) -> None:
        self._controller = cache(ThreadpoolController)
        self.reset()

    def reset(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit.enter_context(self._controller().limit(limits=1, user_api="blas"))
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.close()


serial_blas = _SerialBlas()

if hasattr(os, "register_at_fork"):  # a child inherits no threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=serial_blas.reset)
