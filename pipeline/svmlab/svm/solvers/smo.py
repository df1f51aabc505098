"""Block SMO: optimise a few hundred rows at a time, then update the gradient of the rest.

It works in rounds. A round starts from the referee's gradient, sets aside rows that have settled,
and ends when the remaining rows are optimal or its own rounding has caught up with it.
"""

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem
from svmlab.svm.products import ROUNDING
from svmlab.svm.solvers.steps import newton, pairs, working_set
from svmlab.svm.solvers.steps.working_set import COEF, GRADIENT, LOWER, UPPER

T = dict(q=512, kept=0.5, reach=0.5, inner=0.1, whole=512, newton=2.0, steps=10, shrink=0.8, log=0)
_MOST_FREE = 3000  # for a Newton step, which holds three such matrices and cannot be interrupted


def solve(problem: Problem, control: Control) -> Array:
    return Ascent(problem, control).run(problem.start)


class Ascent:
    """One run of the method. Other solvers use it to finish, and may cap its work, in cycles."""

    def __init__(self, problem: Problem, control: Control, most_work: float = np.inf) -> None:
        self.problem, self.control, self.gram = problem, control, problem.gram
        self.most_work, self.work = most_work, 0.0
        n_rows = len(problem.rows)
        rough = self.gram.float32_margin and n_rows > 128
        self.dtype: type = np.float32 if rough else np.float64
        self.objective = 0.0
        # Newton steps get their turn when pairs have had this many times their cost.
        self.patience, self.pair_work, self.pair_gain = T["newton"], 0.0, 0.0
        # Far beyond what a healthy fit needs. From there on, each doubling must show progress.
        self.review_at = 3e9 + 100 * n_rows**2 * self.gram.cost
        self.least_violation, self.reviewed = np.inf, (np.inf, 0.0)
        self.stalled = False

    def finish(self, start: Array) -> Array:
        """Go from near the optimum to the optimum."""
        self.dtype, self.pair_work = np.float64, np.inf
        return self.run(start)

    def run(self, start: Array | None) -> Array:
        problem, setbacks, least = self.problem, 0, np.inf
        coef = np.zeros(len(problem.rows)) if start is None else start.copy()
        gradient = problem.signs
        while True:
            if start is not None or self.work:
                problem.check_separable(coef)
                certificate = problem.referee.certify(coef)
                if certificate.violation <= self.control.tol or self._stopped() or setbacks > 6:
                    return coef
                if T["log"]:
                    print("cert", certificate)
                setbacks += certificate.violation > 0.7 * least and self.blurred
                least = min(least, certificate.violation)
                if setbacks:
                    self.dtype = np.float64
                gradient, self.objective = problem.referee.gradient, certificate.objective
            self._round(coef, gradient)

    def _stopped(self) -> bool:
        return self.stalled or self.work >= self.most_work or self.control.exhausted

    def _round(self, coef: Array, gradient: Array) -> None:
        problem, control = self.problem, self.control
        self.state = np.array([coef, gradient, problem.lower, problem.upper])
        self.rows, self.ages = problem.rows, np.zeros(len(coef), np.int8)
        self.variance, self.blurred = 0.0, False
        self.work += 1
        active = np.arange(len(coef))
        spread = self.gram.spread[self.rows].mean()
        first = True
        while True:
            violation, n_free, live = working_set.survey(self.state, T["reach"])
            drift = ROUNDING[self.dtype] * spread * self.variance**0.5
            control.report(self.objective, violation)
            self._review(violation)
            if T["log"]:
                print(
                    len(active),
                    n_free,
                    f"{violation:.2e} {drift:.1e} {self.objective:.3f}",
                    control.iterations,
                    self.dtype.__name__,
                    f"{self.work:.2e}",
                )
            if self._stopped() or (violation <= max(0.9 * control.tol, drift) and not first):
                self.blurred = drift > 0.1 * control.tol
                if drift > 0.02:
                    self.dtype = np.float64
                break
            if control.shrinking and len(live) < T["shrink"] * len(active) and len(active) > 128:
                coef[active] = self.state[COEF]
                active, self.rows, self.ages = active[live], self.rows[live], self.ages[live]
                self.state = self.state.take(live, axis=1)
            if self._newton_is_due(n_free):
                self._newton_step()
            elif not self._pair_steps(violation):
                self.blurred = True
                break
            first = False
            if problem.hard:
                coef[active] = self.state[COEF]
                problem.check_separable(coef)
        coef[active] = self.state[COEF]

    def _pair_steps(self, violation: float) -> bool:
        target, n_active = 0.8 * self.control.tol, len(self.rows)
        if n_active <= T["whole"]:
            chosen = np.arange(n_active)
        else:
            self.gram.focus(self.rows, self.dtype)
            size = T["q"]
            chosen = working_set.choose(self.state, self.ages, size, int(size * T["kept"]))
            target = max(target, T["inner"] * violation)
        block = self.gram.block(self.rows[chosen], self.dtype)
        most_steps = self.control.allowance(T["steps"] * len(chosen) + 1000)
        moved, change, steps, gain = pairs.optimise(block, self.state, chosen, target, most_steps)
        work = 2e5 + block.size * self.gram.cost + steps * (len(chosen) + 150)
        work = (work + self._apply(moved, change, self.dtype)) * block.itemsize / 4
        self.control.iterations += steps
        self.work, self.pair_work = self.work + work, self.pair_work + work
        self.objective, self.pair_rate = self.objective + gain, gain / work
        return len(moved) > 0

    def _apply(self, moved: Array, change: Array, dtype: type) -> float:
        """Update the gradient for coefficients that have moved, and return the work."""
        columns = self.rows[moved]
        self.state[GRADIENT] -= self.gram.sums(self.rows, columns, change, dtype)
        if dtype is self.dtype:
            self.variance += np.square(change * self.gram.spread[columns]).sum()
        return self.gram.sums_cost(len(self.rows), len(moved)) + 10 * len(self.rows)

    def _newton_cost(self, n_free: int) -> float:
        values = n_free**2 * self.gram.cost + self.gram.sums_cost(len(self.rows), n_free)
        return newton.cost(n_free) + 2.5 * values

    def _newton_is_due(self, n_free: int) -> bool:
        return 2 < n_free <= _MOST_FREE and self.pair_work > self.patience * self._newton_cost(
            n_free
        )

    def _newton_step(self) -> None:
        state = self.state
        free = np.flatnonzero((state[LOWER] < state[COEF]) & (state[COEF] < state[UPPER]))
        K = self.gram.block(self.rows[free], np.float64)[:, : len(free)]
        coef, gradient, lower, upper = state.take(free, axis=1)
        state[COEF, free], gain = newton.improve(K, coef, gradient, lower, upper)
        self._apply(free, state[COEF, free] - coef, np.float64)
        work = self._newton_cost(len(free))
        paid = gain / work > getattr(self, "pair_rate", 0)
        if T["log"]:
            print("newton", len(free), gain, paid)
        self.patience = max(self.patience / 2, 0.25) if paid else self.patience * 2
        self.work, self.pair_work, self.objective = self.work + work, 0.0, self.objective + gain
        self.control.iterations += 1

    def _review(self, violation: float) -> None:
        self.gram.team.check()
        self.least_violation = min(self.least_violation, violation)
        if self.work > self.review_at:
            last_violation, last_objective = self.reviewed
            gain = self.objective - last_objective
            closer = self.least_violation < last_violation / 2
            self.stalled = not closer and gain < 1e-3 * abs(self.objective)
            self.reviewed = self.least_violation, self.objective
            self.review_at *= 2
