"""The linear kernel's own solver, whose time grows in proportion to the data.

Few features: an interior-point method on the rows near the margin. Many sparse ones: coordinate
ascent. Either way SMO finishes, and it goes first where it is likely to be quicker.
"""

import numpy as np

from svmlab.svm.compute.rows import Array, combine, project
from svmlab.svm.control import Control
from svmlab.svm.gram import LinearGram
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.smo import Ascent
from svmlab.svm.solvers.steps import coordinates, interior
from svmlab.svm.solvers.steps.crossover import cross_over
from svmlab.svm.threads import serial_blas

_MOST_FEATURES = 2500  # for the interior-point method, which factors a matrix of that order
_DENSE_VALUES = 2**24  # that it may make of sparse rows


def solve(problem: Problem, control: Control) -> Array:
    gram = problem.gram
    assert isinstance(gram, LinearGram)  # `parameters.check` sees to it
    n_rows, n_features = len(problem.rows), gram.data.width
    n_near = min(n_rows, 3 * _band_size(n_rows, n_features))
    if n_features > _MOST_FEATURES or (gram.data.is_sparse and n_near * n_features > _DENSE_VALUES):
        return Ascent(problem, control).run(_wide_start(problem, gram, control))

    if problem.start is not None or n_rows < max(2000, 100 * n_features):
        ascent = Ascent(problem, control, most_work=8e6 + interior.cost(n_near, n_features) / 6)
        coef = ascent.run(problem.start)
        if control.exhausted or problem.referee.certify(coef).violation <= control.tol:
            return coef
    with serial_blas():
        method = _NearMargin(gram, control, problem.rows, problem.signs, problem.limits)
        return cross_over(problem, control, *method.solve(gap=1e-9)[:2], rank=n_features + 1)


def _wide_start(problem: Problem, gram: LinearGram, control: Control) -> Array | None:
    if not gram.data.is_sparse or problem.start is not None:
        return problem.start
    coef, diagonal = np.zeros(len(problem.rows)), gram.squares[problem.rows]
    schedule = coordinates.Schedule(0.0, 0.0, shuffle=True, multiplier=True)
    penalty = 0.01 * diagonal.mean() or 1.0
    for violation, _ in coordinates.ascend(
        problem, control, coef, gram.data, diagonal, penalty, schedule, most_passes=50
    ):
        if violation < control.tol / 2:
            break
    return problem.feasible(coef)


def _band_size(n_rows: int, n_features: int) -> int:
    """A sample this large places the margin well enough that as many rows are left in doubt."""
    return int(max(1000, 1.2 * n_rows ** (2 / 3) * n_features**0.5))


class _NearMargin:
    """Solves for the rows near the margin, as a sample places it.

    Rows well outside it are left out, and those well inside are merged into one row for each
    class. If every such row is still on its side afterwards, the solution is that of all rows.
    """

    def __init__(
        self, gram: LinearGram, control: Control, rows: Array, signs: Array, bounds: Array
    ) -> None:
        self.gram, self.control = gram, control
        self.rows, self.signs, self.bounds = rows, signs, bounds

    def solve(self, gap: float) -> tuple[Array, Array, Array]:
        """Return the multipliers, each row's margin less 1, and (w, b) for the centred rows."""
        n_rows = len(self.rows)
        band = _band_size(n_rows, self.gram.data.width)
        near, slack, v = np.ones(n_rows, bool), np.zeros(n_rows), None
        if 3 * band < n_rows:
            v = self._sample(band).solve(gap=0.03)[2]
            slack = self._slack(v)
            near = _nearest(slack, band)
        while True:
            inside = ~near & (slack < 0)
            groups = [np.flatnonzero(inside & (self.signs == sign)) for sign in (1, -1)]
            groups = [group for group in groups if len(group)]
            X, signs, bounds = self._reduced(near, groups)
            method = interior.InteriorPoint(X, signs, bounds, guess=v)
            # Misplaced rows show long before the solution is fine.
            for aim in sorted({max(gap, 1e-3), gap}, reverse=True):
                method.advance(aim, self._go_on)
                latest = self._slack(method.v)
                wrong = ~near & np.where(inside, latest > 1e-9, latest < -1e-9)
                if wrong.any():
                    break
            if self.control.exhausted or not wrong.any():
                return self._expanded(method.multipliers, near, groups), latest, method.v
            if wrong.sum() > band / 4:  # the band was too narrow for this solution to mean much
                band *= 2
                near |= _nearest(slack, band)
            else:
                near, v = near | wrong | _nearest(latest, band // 4), method.v

    def _sample(self, size: int) -> "_NearMargin":
        """Rows drawn by weight from each class, with bounds that stand in for all the others."""
        chance = np.empty(len(self.rows))
        for members in self.signs > 0, self.signs < 0:
            chance[members] = self.bounds[members] * (size / 2 / self.bounds[members].sum())
        drawn = np.random.default_rng(0).random(len(chance)) < chance
        bounds = self.bounds[drawn] / np.minimum(chance[drawn], 1)
        return _NearMargin(self.gram, self.control, self.rows[drawn], self.signs[drawn], bounds)

    def _slack(self, v: Array) -> Array:
        data = self.gram.data
        intercept = v[-1] if data.is_sparse else v[-1] - data.centre @ v[:-1]
        return self.signs * (project(data, self.rows, v[None, :-1].copy())[0] + intercept) - 1

    def _reduced(self, near: Array, groups: list[Array]) -> list[Array]:
        """The centred rows, signs and bounds: of the near rows, then of each group as one row."""
        data, X = self.gram.data, self.gram.X[self.rows[near]]
        X = X.toarray() if data.is_sparse else X - data.centre
        parts = [(X, self.signs[near], self.bounds[near])]
        for group in groups:
            bound = self.bounds[group].sum()
            mean = combine(data, self.rows[group], self.bounds[group] / bound)
            parts.append((mean[None], self.signs[group[:1]], np.array([bound])))
        return [np.concatenate(part) for part in zip(*parts, strict=True)]

    def _expanded(self, reduced: Array, near: Array, groups: list[Array]) -> Array:
        multipliers, n_near = np.zeros(len(self.rows)), len(reduced) - len(groups)
        multipliers[near] = reduced[:n_near]
        for group, total in zip(groups, reduced[n_near:], strict=True):
            multipliers[group] = self.bounds[group] * (total / self.bounds[group].sum())
        return multipliers

    def _go_on(self, objective: float, gap: float) -> bool:
        self.gram.team.check()
        self.control.report(max(objective, 0.0), gap)
        if self.control.exhausted:
            return False
        self.control.iterations += 1
        return True


def _nearest(slack: Array, count: int) -> Array:
    """Marks the rows closest to the margin, half of them on either side if there are enough."""
    near = np.zeros(len(slack), bool)
    for side in np.flatnonzero(slack < 0), np.flatnonzero(slack >= 0):
        if len(side) > count // 2:
            side = side[np.argpartition(abs(slack[side]), count // 2)[: count // 2]]
        near[side] = True
    return near
