"""The one problem that every solver takes.

With signs t = +1 or -1, and coefficients c = t a for the usual multipliers a:

    maximise  t'c - c'Kc / 2   subject to   sum(c) = 0  and  0 <= t c <= bounds.

Its gradient is t - Kc. Weights, the hard margin, multiclass schemes and folds change only the
rows, signs and bounds.
"""

import numpy as np

from svmlab.svm.certificate import Referee
from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array
from svmlab.svm.gram import Gram

# Past this multiplier times K(x, x), rounding it to float64 alone moves decision values by 1e-3.
RESOLVABLE = 1e13


class Problem:
    """`rows` picks the problem's rows from `gram`. All other arrays have one entry for each."""

    def __init__(
        self, gram: Gram, rows: Array, signs: Array, bounds: Array, start: Array | None = None
    ) -> None:
        self.gram, self.rows, self.signs, self.bounds = gram, rows, signs, bounds
        self.referee = Referee(gram, rows, signs, bounds)
        self.hard = bounds[0] == np.inf
        # Solvers stay within `limits`, which are finite. The referee judges by the true bounds.
        self.limits, self.capped = bounds, self.hard or bounds.max() * gram.largest**2 > RESOLVABLE
        if self.capped:
            squares = gram.size[rows] ** 2
            typical = np.median(squares) or squares.max() or 1.0
            self.limits = np.minimum(bounds, RESOLVABLE / np.maximum(squares, typical))
        self.lower = np.minimum(signs * self.limits, 0)
        self.upper = np.maximum(signs * self.limits, 0)
        # A start that is too large would look like the proof that there is no hard margin.
        self.start = None if start is None or self.hard else self.feasible(start)

    def feasible(self, coef: Array) -> Array:
        """Coefficients near these that meet the constraints, with as few bounds left as can be."""
        coef = self._snapped(coef)
        excess = coef.sum()
        if abs(excess) <= 1e-14 * abs(coef).sum():
            return coef
        free = (self.lower < coef) & (coef < self.upper)
        room = np.minimum(coef - self.lower, self.upper - coef)
        heavy = coef * excess > 0
        for share in room, abs(coef) * (heavy & free), abs(coef) * heavy:
            if share.sum() >= abs(excess):
                break
        return self._snapped(coef - excess / share.sum() * share)

    def _snapped(self, coef: Array) -> Array:
        """Clipped to the limits. What is within rounding of one would count as free: it goes on."""
        a = self.signs * coef
        dust = 1e-13 * np.minimum(a.max(), self.limits)
        return self.signs * np.where(a > self.limits - dust, self.limits, np.where(a > dust, a, 0))

    def continue_from(self, other: "Problem", coef: Array, ratio: float) -> None:
        """Start from the solution for bounds `ratio` times smaller. Its scores scale with it."""
        factor = 1.0 if self.capped else growth(coef, other.bounds, ratio)
        self.start = self.feasible(scaled := factor * coef)
        # The referee must hear of any repair. A rounding of the bounds is none.
        unmoved = abs(self.start - scaled) <= 1e-15 * abs(scaled)
        self.referee.resume(other.referee, factor, np.where(unmoved, self.start, scaled))

    def check_separable(self, coef: Array) -> None:
        """Under a hard margin, multipliers that grow to their limits show that there is none."""
        if self.hard and (abs(coef) > self.limits / 10).any():
            raise ValueError(
                "C=inf asks for a hard margin, but the classes are not separable with this kernel "
                "(or by too little for float64). Use a finite C."
            )


@compiled(brief=True)
def growth(coef: Array, bounds: Array, ratio: float) -> float:
    """When the bounds grow, scaling keeps bounded rows in place, and not scaling the free ones."""
    n_bounded = n_support = 0
    for i in range(len(coef)):
        n_bounded, n_support = n_bounded + (abs(coef[i]) == bounds[i]), n_support + (coef[i] != 0)
    # A leap could overshoot so far that its rounding stays in the coefficients' sum.
    return ratio if n_bounded > 0.2 * n_support and ratio <= 1000 else 1.0
