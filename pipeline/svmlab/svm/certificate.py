"""The referee: how close to optimal any coefficients are, in float64, whoever found them."""

from typing import NamedTuple

import numpy as np

from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array
from svmlab.svm.gram import Gram
from svmlab.svm.products import ROUNDING

_WORTH_SCREENING = 4e5  # cycles


class Certificate(NamedTuple):
    objective: float  # the dual's, maximised
    gap: float  # (primal - dual) / primal
    violation: float  # of the KKT conditions, with `noise` added: float64 can vouch for no less
    intercept: float
    noise: float  # a decision value's error, if each of its terms is rounded the same way


class Referee:
    """Computes the scores Kc from the data; it takes no gradient from a solver.

    A row with a zero coefficient that lies clearly outside the margin adds nothing to the
    objective, the gap or the violation. Float32 with a bound on its error is enough to show that.
    All other rows are computed in float64, so the result is that of float64 throughout.
    """

    def __init__(self, gram: Gram, rows: Array, signs: Array, bounds: Array) -> None:
        self._gram, self._rows, self._signs, self._bounds = gram, rows, signs, bounds
        self._spread = gram.spread[rows]
        self._coef, self._scores, self._error = np.zeros((3, len(rows)))
        self._latest: Certificate | None = None
        self._noise = 0.0

    @property
    def gradient(self) -> Array:
        """At the coefficients last certified."""
        return self._signs - self._scores

    def resume(self, other: "Referee", factor: float, coef: Array) -> None:
        """Take over another referee's scores. `coef` is `factor` times what that one last saw."""
        self._coef, self._scores = coef.copy(), factor * other._scores
        self._error, self._noise = factor * other._error, factor * other._noise

    def certify(self, coef: Array, intercept: float = np.nan, tol: float = 0) -> Certificate:
        """Judge the coefficients with this intercept, or with the one that they imply.

        The last scores are updated, unless their rounding could matter beside `tol`.
        """
        moved = (coef != self._coef).nonzero()[0]
        if self._latest and not len(moved) and np.isnan(intercept):
            return self._latest
        support = coef.nonzero()[0]
        if len(moved):
            self._update(coef, moved, support, self._noise > max(1e-10, tol / 1000))
        while True:
            *figures, doubtful = judge(
                coef, self._signs, self._bounds, self._scores, self._error, self._spread, intercept
            )
            if not len(doubtful):
                self._latest = Certificate(*figures)
                self._noise = self._latest.noise
                return self._latest
            self._scores[doubtful] = self._sums(doubtful, support, coef, np.float64)
            self._error[doubtful] = 0

    def _sums(self, rows: Array | slice, columns: Array, coef: Array, dtype: type) -> Array:
        rows = self._rows[rows]
        return (
            self._gram.sums(rows, self._rows[columns], coef[columns], dtype) if len(rows) else rows
        )

    def _update(self, coef: Array, moved: Array, support: Array, noisy: bool) -> None:
        change = coef - self._coef
        if noisy or len(moved) > 0.7 * len(support):  # start afresh
            change, moved = coef, support
            self._scores[:] = self._error[:] = 0
            rough = coef == 0
        else:
            rough = self._error > 0
        self._coef = coef.copy()

        margin = not self._gram.holds_float64 and self._gram.float32_margin
        if margin and self._gram.sums_cost(len(coef), len(moved)) > _WORTH_SCREENING:
            error = margin * (abs(change[moved]) * self._spread[moved]).sum() * self._spread
            rough &= error < 0.3
            rows = rough.nonzero()[0]
            self._scores[rows] += self._sums(rows, moved, change, np.float32)
            self._error[rows] += error[rows]
            if moved is support and len(support) > 128:
                own = self._rows[support]
                self._scores[support] = self._gram.sums(own, own, coef[support], np.float64)
                rough[support] = True
            rows = (~rough).nonzero()[0]
            self._scores[rows] += self._sums(rows, moved, change, np.float64)
        else:
            self._scores += self._sums(slice(None), moved, change, np.float64)


_EPSILON = ROUNDING[np.float64]


@compiled(brief=True)
def judge(
    coef: Array,
    signs: Array,
    bounds: Array,
    scores: Array,
    error: Array,
    spread: Array,
    intercept: float,
) -> tuple[float, float, float, float, float, Array]:
    """A certificate's figures. They hold if no row is doubtful: rough, and able to change them."""
    top, bottom = -np.inf, np.inf  # of the gradient, over the rows that can rise and can fall
    free_sum, n_free, widest, mass = 0.0, 0, 0.0, 0.0
    for i in range(len(coef)):
        mass += abs(coef[i]) * spread[i]
        if error[i] > 0:
            continue
        gradient, a = signs[i] - scores[i], signs[i] * coef[i]
        if a < bounds[i] if signs[i] > 0 else a > 0:
            top = max(top, gradient)
        if a > 0 if signs[i] > 0 else a < bounds[i]:
            bottom = min(bottom, gradient)
        if 0 < a < bounds[i]:
            free_sum, n_free, widest = free_sum + gradient, n_free + 1, max(widest, spread[i])
    if np.isnan(intercept):
        intercept = free_sum / n_free if n_free else (top + bottom) / 2

    doubtful, n_doubtful = np.empty(len(coef), np.int64), 0
    total, norm, loss, narrowest = 0.0, 0.0, 0.0, 1.0
    for i in range(len(coef)):
        gradient, margin = signs[i] - scores[i], signs[i] * (scores[i] + intercept)
        if error[i] > 0:
            if signs[i] > 0:
                clear = gradient + error[i] < min(top, intercept)
            else:
                clear = gradient - error[i] > max(bottom, intercept)
            if coef[i] != 0 or not clear:
                doubtful[n_doubtful] = i
                n_doubtful += 1
            continue
        total += signs[i] * coef[i]
        norm += signs[i] * coef[i] * margin  # c'Kc, as sum(c) = 0
        if bounds[i] == np.inf:
            narrowest = min(narrowest, margin)
        elif margin < 1:
            loss += bounds[i] * (1 - margin)

    dual = total - norm / 2
    # A hard margin's primal must be feasible: scale the function until it is.
    primal = norm / 2 / narrowest**2 + loss if narrowest > 0 else np.inf
    scale = max(abs(primal), abs(dual))
    gap = max(primal - dual, 0.0) / scale if 0 < scale < np.inf else min(scale, 1.0)
    noise = _EPSILON * widest * mass
    return dual, gap, max(top - bottom, 0.0) + noise, intercept, noise, doubtful[:n_doubtful]
