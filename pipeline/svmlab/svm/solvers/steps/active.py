"""The rows that are still in play, and the steps that pairs of them take."""

from typing import NamedTuple

import numpy as np

from svmlab.svm.compute import stored
from svmlab.svm.compute.rows import Array
from svmlab.svm.gram import COSTLY, Gram, StoredGram
from svmlab.svm.problem import Problem
from svmlab.svm.products import ROUNDING, empty_block
from svmlab.svm.solvers.steps import pairs, working_set
from svmlab.svm.solvers.steps.working_set import COEF, GRADIENT

_WORKING_SET = 128, 512  # its least and greatest size; between them, a quarter of the active rows
_ALWAYS_WHOLE, _LARGEST_WHOLE = 320, 2000  # rows; a larger block no longer fits a processor's cache
_NO_ROWS = np.empty(0, np.int64)


class Start(NamedTuple):
    coef: Array  # which the active set changes in place
    gradient: Array  # right for the members, at least
    members: Array | None  # positions in the problem; None for all


class Step(NamedTuple):
    iterations: int
    gain: float  # of the objective
    work: float  # in cycles
    n_moved: int = 0
    trail: Array | None = None  # iterations, gain and violation on the way, if all rows took part


class ActiveSet:
    """Holds these rows' coefficients and gradient. It may swap `gram` for one that is stored."""

    def __init__(self, problem: Problem, gram: Gram, start: Start, dtype: type) -> None:
        coef, gradient, members = start
        self.gram, self._coef, self._dtype = gram, coef, dtype
        self.state = np.array([coef, gradient, problem.lower, problem.upper])
        self._members, self.rows = np.arange(len(coef)), problem.rows
        self._ages, self._chosen = np.zeros(len(coef), np.int8), _NO_ROWS
        self._whole: Array | None = None  # the block of all the active rows
        self._squares = 0.0
        if members is not None:
            self._keep(members)
        self._survey()

    def _survey(self) -> None:
        self._top, self._bottom, self.n_free, self._n_live = working_set.survey(self.state)
        self.violation = self._top - self._bottom

    @property
    def intercept(self) -> float:
        return (self._top + self._bottom) / 2

    @property
    def drift(self) -> float:
        """About how far rounding has taken the gradient from the true one."""
        return ROUNDING[self._dtype] * self.gram.typical_spread**2 * self._squares**0.5

    def save(self) -> Array:
        """Bring the problem's coefficients up to date."""
        self._coef[self._members] = self.state[COEF]
        return self._coef

    def shrink(self, wary: bool) -> None:
        """Set aside the rows that are in no violating pair, if they are enough to matter.

        If it is `wary`, it keeps those that nearly are: a scaled start exaggerates all margins.
        """
        share = 0.5 if self._whole is not None else 0.95 if self.gram.cost > COSTLY else 0.8
        if len(self.rows) > 128 and self._n_live < share * len(self.rows):
            self.save()
            slack = self.violation / 2 if wary else 0.0
            self._keep(working_set.live_rows(self.state, self._top + slack, self._bottom - slack))

    def _keep(self, live: Array) -> None:
        self._members, self.rows = self._members[live], self.rows[live]
        self.state, self._ages = self.state.take(live, axis=1), self._ages[live]
        self._chosen = self._ages.nonzero()[0]
        if self._whole is not None:
            larger, self._whole = self._whole, empty_block(len(live), self._dtype)
            stored.copy_block(larger, live, live, self._whole)
            self._whole[:, len(live) :] = 0

    def pair_steps(self, tol: float, allowance: int) -> Step:
        """Optimise a working set, or all the rows once they are few or mostly free."""
        work, n_rows = 2e5 + self._store_if_it_pays(), len(self.rows)
        if self._whole is None:
            size = min(max(n_rows // 128 * 32, _WORKING_SET[0]), _WORKING_SET[1])
            self._chosen = chosen = working_set.choose(
                self.state, self._top, self._bottom, self._chosen, self._ages, size
            )
            block = self.gram.block(self.rows[chosen], self._dtype)
            # Going further would be undone by the rows outside the set.
            tol, most = max(tol, self.violation / 10), 10 * size
            work += block.size * self.gram.cost
        else:
            block, chosen, most = self._whole, np.arange(n_rows), n_rows + 1000
        moved, change, steps, gain, squares, trail = pairs.optimise(
            block, self.state, chosen, tol, min(most, allowance)
        )
        self._squares += squares
        if self._whole is None:
            pull = self.gram.sums(self.rows, self.rows[moved], change, self._dtype)
            work += self.gram.sums_cost(n_rows, len(moved)) + 10 * n_rows
        else:
            pull = stored.weighted_sums(block, moved, chosen, change)
        self.state[GRADIENT] -= pull
        self._survey()
        work = (work + steps * (len(chosen) + 150)) * block.itemsize / 4
        return Step(
            steps if len(moved) else 0,
            gain,
            work,
            len(moved),
            None if self._whole is None else trail,
        )

    def move(self, chosen: Array, coef: Array, follow: bool) -> None:
        """Set these rows' coefficients, and let the gradient follow them in float64."""
        change = coef - self.state[COEF, chosen]
        self.state[COEF, chosen], moved = coef, change.nonzero()[0]
        if follow:
            columns = self.rows[chosen[moved]]
            self.state[GRADIENT] -= self.gram.sums(self.rows, columns, change[moved], np.float64)
            self._survey()

    def _store_if_it_pays(self) -> float:
        """Each free row's values will be needed several times more. Returns the work."""
        gram, n_rows = self.gram, len(self.rows)
        if self._whole is not None:
            return 0.0
        if n_rows <= _ALWAYS_WHOLE or (n_rows <= _LARGEST_WHOLE and self.n_free > 0.3 * n_rows):
            self._whole = gram.block(self.rows, self._dtype)
            return n_rows**2 * gram.cost
        room = gram.room(self._dtype)
        # If only some rows fit, wait until it is clear which will stay free.
        ready = room >= n_rows or self.n_free > 0.8 * room or self.violation < 1
        if room > n_rows / 2 and self.n_free > 0.15 * n_rows and ready:
            self.gram = StoredGram(gram, np.sort(self.rows[self._by_promise()[:room]]), self._dtype)
        return 0.0

    def _by_promise(self) -> Array:
        """The rows, from the one that would be farthest inside its bounds after a step alone."""
        coef, gradient, lower, upper = self.state
        aim = coef + (gradient - self.intercept) / np.maximum(
            self.gram.size[self.rows] ** 2, 1e-300
        )
        return np.argsort(np.maximum(lower - aim, aim - upper), kind="stable")
