"""What a solver is told besides the problem: when to stop, and where to report."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple

_MOST_POINTS = 200


class Progress(NamedTuple):
    problems_done: int
    n_problems: int
    iterations: int
    violation: float
    tol: float


watcher: ContextVar[Callable[[Progress], None] | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(callback: Callable[[Progress], None]) -> Iterator[None]:
    """Call back during the fits that start inside this block, possibly from other threads."""
    token = watcher.set(callback)
    try:
        yield
    finally:
        watcher.reset(token)


@dataclass
class Control:
    """The limits and the record of one solver on one problem."""

    tol: float
    max_iter: float = float("inf")
    deadline: float = float("inf")  # of time.monotonic
    shrinking: bool = True
    seed: int = 0
    notify: Callable[[int, float], None] | None = None
    iterations: int = 0
    history: list[tuple[int, float, float]] = field(default_factory=list)
    _reports: int = 0
    _stride: int = 1

    @property
    def exhausted(self) -> bool:
        return self.iterations >= self.max_iter or time.monotonic() >= self.deadline

    def allowance(self, wanted: float) -> int:
        """How many of the wanted iterations `max_iter` leaves."""
        return int(min(wanted, self.max_iter - self.iterations))

    def sketch(self, objective: float, trail: Any) -> None:
        """Add points from inside a step, so that a fit of very few steps has a history too."""
        self.history += [
            (self.iterations + steps, objective + gain, violation)
            for steps, gain, violation in trail.tolist()
        ]

    def report(self, objective: float, violation: float) -> None:
        """Add a point to the history, which is thinned evenly as it grows."""
        if self._reports % self._stride == 0:
            self.history.append((self.iterations, objective, violation))
            if len(self.history) == _MOST_POINTS:
                self.history, self._stride = self.history[::2], 2 * self._stride
        self._reports += 1
        if self.notify:
            self.notify(self.iterations, violation)
