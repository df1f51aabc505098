"""Block SMO: optimise a few hundred rows at a time, then update the gradient of the rest.

It works in rounds. A round sets aside rows as they settle, and ends when the remaining ones are
optimal or its own rounding has caught up with it. The referee then looks at all rows, and the next
round, if one is needed, starts from the referee's gradient. Float32 serves while it gets anywhere.
"""

from dataclasses import replace

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.steps import head_start
from svmlab.svm.solvers.steps.active import ActiveSet, Start, Step
from svmlab.svm.solvers.steps.newton import Newton, outweighs_referee
from svmlab.svm.solvers.steps.watchdog import Watchdog

_SAMPLE_TOL = 0.1
_MOST_SETBACKS = 6  # rounds that rounding kept from making headway


def solve(problem: Problem, control: Control) -> Array:
    return Ascent(problem, control).run(problem.start)


class Ascent:
    """One run of the method. Other solvers use it to finish, or cap its work, in cycles."""

    def __init__(
        self,
        problem: Problem,
        control: Control,
        *,
        most_work: float = np.inf,
        finishing: bool = False,
    ) -> None:
        self._problem, self._control, self._gram = problem, control, problem.gram
        self._most_work, self._work, self._objective = most_work, 0.0, 0.0
        n_rows, gram = len(problem.rows), problem.gram
        rough = gram.float32_margin and n_rows > 128 and not finishing
        self._dtype: type = np.float32 if rough else np.float64
        self._newton = Newton(control.tol, at_once=finishing)
        self._watchdog = Watchdog(n_rows**2 * gram.cost)
        self._blurred = False  # whether rounding mattered in the last round

    def run(self, start: Array | None) -> Array:
        problem, tol = self._problem, self._control.tol
        coef = self._first_round(tol)[0] if start is None else start.copy()
        setbacks, least = 0, np.inf
        while True:
            problem.check_separable(coef)
            certificate = problem.referee.certify(coef, tol=tol)
            if certificate.violation <= tol or self._stopped() or setbacks > _MOST_SETBACKS:
                return coef
            if (
                self._blurred or certificate.noise > tol / 10
            ) and certificate.violation > 0.7 * least:
                setbacks, self._dtype = setbacks + 1, np.float64
            least, self._objective = min(least, certificate.violation), certificate.objective
            aim = tol - certificate.noise if certificate.noise < tol else certificate.noise / 10
            self._round(Start(coef, problem.referee.gradient, None), aim, refereed=True)

    def _stopped(self) -> bool:
        return self._watchdog.stalled or self._work >= self._most_work or self._control.exhausted

    def _first_round(self, tol: float) -> tuple[Array, float]:
        """Coefficients and an intercept, from nothing."""
        problem = self._problem
        coef = np.zeros(len(problem.rows))
        if len(coef) < head_start.FEWEST_ROWS:
            return coef, self._round(Start(coef, problem.signs, None), tol).intercept

        sample = head_start.sample(problem)
        part = Problem(
            problem.gram, problem.rows[sample], problem.signs[sample], problem.limits[sample]
        )
        control = replace(self._control, history=[])
        ascent = Ascent(part, control, most_work=self._most_work)
        coef[sample], intercept = ascent._first_round(_SAMPLE_TOL)
        self._control.iterations, self._work = control.iterations, ascent._work
        problem.check_separable(coef)
        if self._stopped():
            return coef, intercept
        self._dtype = ascent._dtype
        self._gram = head_start.gram_for(problem, np.count_nonzero(coef) / len(sample), self._dtype)
        start = head_start.extend(problem, self._gram, coef, intercept, len(sample), self._dtype)
        self._objective = (start.coef * (problem.signs + start.gradient)).sum() / 2
        # Rows that the sample misjudged would undo fine work, so the referee comes first.
        active = self._round(start, tol if start.members is None else max(tol, _SAMPLE_TOL / 2))
        if self._stopped() and active.violation > 1:
            return coef, intercept  # the sample's is still the better classifier
        return start.coef, active.intercept

    def _round(self, start: Start, tol: float, refereed: bool = False) -> ActiveSet:
        """Improve the start's coefficients in place. `refereed`: its gradient is the referee's."""
        problem, control, newton = self._problem, self._control, self._newton
        active = ActiveSet(problem, self._gram, start, self._dtype)
        self._observe(max(active.violation, 0.0))
        stuck, fresh = active.violation <= 0, True
        while not stuck:
            # A dear step would be wasted on rows that were set aside too soon.
            if newton.is_due and refereed and outweighs_referee(active, len(problem.rows)):
                if fresh:
                    self._count(newton.step(active, follow=False))
                break
            if control.shrinking:
                active.shrink(wary=fresh and refereed)
            if newton.is_due:
                step = newton.step(active, follow=True)
            else:
                step = active.pair_steps(0.8 * tol, control.allowance(2**62))
                newton.after_pairs(step, active)
            self._count(step)
            stuck, fresh = not step.iterations, False
            if active.violation <= max(0.9 * tol, active.drift) or self._stopped():
                break
            self._observe(active.violation)
            if problem.hard:
                problem.check_separable(active.save())
        active.save()
        self._gram = active.gram
        self._blurred = stuck or active.drift > 0.1 * tol
        if active.drift > 0.02:
            self._dtype = np.float64
        return active

    def _count(self, step: Step) -> None:
        if step.trail is not None and len(self._control.history) < 10:
            self._control.sketch(self._objective, step.trail)
        self._control.iterations += step.iterations
        self._work, self._objective = self._work + step.work, self._objective + step.gain

    def _observe(self, violation: float) -> None:
        self._control.report(self._objective, violation)
        self._problem.gram.team.check()
        self._watchdog.observe(self._work, self._objective, violation)
