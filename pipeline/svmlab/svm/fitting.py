"""Solving a classifier's binary problems, one by one or side by side."""

import inspect
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.control import Control, Progress, watcher
from svmlab.svm.gram import CallableGram, Gram, KernelGram, PrecomputedGram, StoredGram
from svmlab.svm.problem import Problem
from svmlab.svm.solution import Solution, solution_of
from svmlab.svm.solvers import SOLVERS
from svmlab.svm.threads import Item, Result, Team


def option_names(solver: str) -> list[str]:
    return list(inspect.signature(SOLVERS[solver]).parameters)[2:]


class Fitter:
    """Applies a classifier's solver settings to its problems, and reports their progress."""

    def __init__(self, settings: Any, solver: str, n_problems: int) -> None:
        self._solve = partial(SOLVERS[solver], **settings.solver_options or {})
        self._control = partial(
            Control,
            tol=settings.tol,
            max_iter=np.inf if settings.max_iter < 0 else settings.max_iter,
            deadline=time.monotonic() + (settings.max_time or np.inf),
            shrinking=settings.shrinking,
            seed=_seed(settings.random_state),
        )
        self._watcher = watcher.get() or (_print_progress if settings.verbose else None)
        self.tol, self._n_problems, self._done = float(settings.tol), n_problems, 0

    def solve(self, problem: Problem) -> tuple[Array, Solution]:
        control = self._control(notify=self._notify if self._watcher else None)
        coef = self._solve(problem, control)
        problem.check_separable(coef)
        solution = solution_of(problem, coef)
        last = control.iterations, solution.certificate.objective, solution.certificate.violation
        self._done += 1
        if self._watcher:
            self._notify(control.iterations, solution.certificate.violation)
        history = np.array([*control.history, last])
        return coef, solution._replace(iterations=control.iterations, history=history)

    def count_solved(self, count: int) -> None:
        self._done += count
        if count and self._watcher:
            self._notify(0, self.tol)

    def _notify(self, iterations: int, violation: float) -> None:
        assert self._watcher
        self._watcher(Progress(self._done, self._n_problems, iterations, violation, self.tol))


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return int(random_state or 0)


def _print_progress(progress: Progress) -> None:
    print(
        f"{progress.problems_done} of {progress.n_problems} problems solved; "
        f"iteration {progress.iterations}, violation {progress.violation:.2e}"
    )


def shared(gram: Gram, n_problems: int, threads: int, memory: float, uses: int = 1) -> Gram:
    """The gram for problems that are each solved `uses` times: stored, if that fits and pays."""
    gram, rows = gram.using(Team(threads), memory), np.arange(len(gram.size))
    if n_problems * uses > 1 and type(gram) is KernelGram:
        if uses > 4 and gram.room(np.float64) >= len(rows):
            return StoredGram(gram, rows, np.float64)
        # Small problems take longer to ask for kernel values than to compute them.
        small = uses == 1 and len(rows) ** 2 * gram.cost < 2e5 * n_problems
        if small and 8 * len(rows) ** 2 < memory:
            whole = PrecomputedGram(gram.block(rows, np.float64), gram)
            return whole.using(gram.team, memory - 8 * len(rows) ** 2)
        if gram.float32_margin and gram.room(np.float32) >= len(rows):
            return StoredGram(gram, rows, np.float32)
    return gram


def for_each(
    task: Callable[[Gram, Item], Result],
    items: Sequence[Item],
    gram: Gram,
    n_rows: float,
    solver: str,
    fits_each: int = 1,
) -> list[Result]:
    """Run tasks of about `n_rows` rows each: on a thread each, or in turn with all the threads.

    The choice does not depend on the number of threads, as the memory that a task gets does.
    """
    side_by_side = (
        len(items) >= 5
        and n_rows < (4000 if gram.worth_storing else 30_000)
        and not isinstance(gram, CallableGram)  # the user's function may not be safe on threads
        and solver in ("smo", "linear")  # the others hold a whole matrix each
    )
    if not side_by_side:
        return [task(gram, item) for item in items]
    # The smallest spend their time in Python, where threads only get in each other's way.
    team = gram.team if fits_each * n_rows**2 * gram.cost > 3e5 else Team(1)
    return team.map(lambda one: partial(task, gram.using(one, 0)), items)
