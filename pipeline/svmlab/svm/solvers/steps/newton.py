"""Newton steps on the free rows and those likeliest to join them, and when to take one."""

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.gram import Gram
from svmlab.svm.solvers.steps import pivoting
from svmlab.svm.solvers.steps.active import ActiveSet, Step
from svmlab.svm.solvers.steps.working_set import COEF

# A step holds two such matrices. With more free rows than the first, it takes part of them.
_MOST_ROWS, _PART_OF_FREE = 3000, 1200


class Newton:
    """It is due when pairs have done a multiple of its work: less often if it gains less."""

    def __init__(self, tol: float, at_once: bool) -> None:
        self._tol, self.is_due = tol, at_once
        self._patience, self._pair_rate, self._turns = 1.0, 0.0, 0
        self._steps, self._work = 0, 0.0

    def after_pairs(self, step: Step, active: ActiveSet) -> None:
        # A couple of steps for each row that moves are no sign of crawling.
        self._steps += max(step.iterations - 2 * step.n_moved, 0)
        self._work += step.work
        self._pair_rate, n_free = step.gain / step.work, active.n_free
        # A step on part of the free rows seldom pays, unless it has just done so.
        doubtful = n_free > _MOST_ROWS and self._patience >= 1
        crawl = 30 * n_free if doubtful else 4 * min(n_free, _size(n_free)) + 600
        self.is_due = (
            n_free > 2
            and self._steps > crawl
            and self._work > self._patience * _cost(active.gram, len(active.rows), n_free)
        )

    def step(self, active: ActiveSet, follow: bool) -> Step:
        """Unless it is to `follow`, the active set's gradient is left as it was."""
        chosen = self._choose(active)
        K = active.gram.block(active.rows[chosen], np.float64)
        part = active.state.take(chosen, axis=1)
        gain, work = pivoting.improve(K, part, max(0.8 * self._tol, active.drift))
        work += _values_cost(active.gram, len(active.rows), active.n_free)
        active.move(chosen, part[COEF], follow)

        won = gain / work > self._pair_rate
        self._patience = max(self._patience / 2, 0.1) if won else self._patience * 2
        self.is_due, self._steps, self._work, self._turns = False, 0, 0.0, self._turns + 1
        return Step(1, gain, work)

    def _choose(self, active: ActiveSet) -> Array:
        coef, gradient, lower, upper = active.state
        size = _size(active.n_free)
        if size >= len(coef):
            return np.arange(len(coef))
        free = (lower < coef) & (coef < upper)
        if size < active.n_free:  # a random part spans the stiff directions too
            return np.random.default_rng(self._turns).choice(free.nonzero()[0], size, replace=False)
        slope = gradient - gradient[free].sum() / max(active.n_free, 1)
        slack = np.where(free, -np.inf, np.where(coef == lower, -slope, slope))
        return np.sort(np.argpartition(slack, size)[:size])


def outweighs_referee(active: ActiveSet, n_rows: int) -> bool:
    """Whether a step costs more than the true gradient of all `n_rows` rows of the problem."""
    gram, n_free = active.gram, active.n_free
    return _cost(gram, 0, n_free) > 2.5 * gram.sums_cost(n_rows, n_free)


def _size(n_free: int) -> int:
    return _PART_OF_FREE if n_free > _MOST_ROWS else min(2 * n_free + 200, _MOST_ROWS)


def _cost(gram: Gram, n_rows: int, n_free: int) -> float:
    """In cycles, with the gradient of `n_rows` rows."""
    n = min(n_free, _size(n_free))
    return 100 * n**2 + n**3 / 50 + _values_cost(gram, n_rows, n_free)


def _values_cost(gram: Gram, n_rows: int, n_free: int) -> float:
    size = _size(n_free)
    return 3e5 + 2.5 * (size**2 * gram.cost / 2 + gram.sums_cost(n_rows, min(n_free, size)))
