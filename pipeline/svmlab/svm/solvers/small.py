"""A small problem, from its whole block and in one compiled call. Python would take the longest."""

import numpy as np

from svmlab.svm.certificate import Certificate, judge
from svmlab.svm.compute import stored
from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array
from svmlab.svm.problem import growth
from svmlab.svm.solvers.steps import pairs, pivoting
from svmlab.svm.solvers.steps.working_set import COEF, GRADIENT, LOWER, UPPER

N_FIGURES = len(Certificate._fields)
OBJECTIVE, VIOLATION, INTERCEPT = map(
    Certificate._fields.index, ("objective", "violation", "intercept")
)
_ROUNDS = 6  # what is not solved by then needs the care that `smo` takes


@compiled()
def solve(
    K: Array, rows: Array, signs: Array, by_row: tuple, Cs: Array, tol: float
) -> tuple[Array, Array, Array, Array, int, Array]:
    """Solve for each C in rising order, from the solution for the last.

    `by_row` has the weight, spread and shift of all the gram's rows. Returns the support rows and
    coefficients, C after C; how many each C has; its certificate, which is infinite after a C that
    was not solved; and the steps and first trail of pair steps.
    """
    count, (weights, spreads, shifts) = len(rows), by_row
    support, values = np.empty(len(Cs) * count, np.int64), np.empty(len(Cs) * count)
    sizes, figures = np.empty(len(Cs), np.int64), np.empty((len(Cs), N_FIGURES))
    state, numbers = np.zeros((4, count)), np.empty(count, np.int64)
    coef, bounds, spread = state[COEF], np.zeros(count), np.empty(count)
    scores, exact, trail = np.zeros(count), np.zeros(count), np.empty((0, 3))
    for k in range(count):
        numbers[k], spread[k] = k, spreads[rows[k]]
    end, steps, violation = 0, 0, 0.0
    for c in range(len(Cs)):
        factor = growth(coef, bounds, Cs[c] / Cs[c - 1]) if c else 1.0
        for k in range(count):
            stays_bounded = factor > 1 and abs(coef[k]) == bounds[k]
            bounds[k], scores[k] = Cs[c] * weights[rows[k]], factor * scores[k]
            coef[k] = signs[k] * (
                bounds[k] if stays_bounded else min(factor * abs(coef[k]), bounds[k])
            )
            state[UPPER if signs[k] > 0 else LOWER, k] = signs[k] * bounds[k]

        first, certificate = end, (np.inf, np.inf, np.inf, np.inf, np.inf)
        for turn in range(2 * _ROUNDS if violation <= tol else 0):
            for k in range(count):
                state[GRADIENT, k] = signs[k] - scores[k]
            if turn % 2:
                pivoting.improve(K, state, 0.8 * tol)
                taken = 1
            else:
                _, _, taken, _, _, points = pairs.optimise(
                    K, state, numbers, 0.8 * tol, 2 * count + 600
                )
                trail = trail if steps else points
            steps, end = steps + taken, first
            for k in range(count):
                support[end], values[end] = k, coef[k]
                end += coef[k] != 0
            if taken:
                scores = stored.weighted_sums(K, support[first:end], numbers, values[first:end])
            certificate = judge(coef, signs, bounds, scores, exact, spread, np.nan)[:5]
            violation = certificate[VIOLATION]
            if violation <= tol:
                break

        for k, figure in enumerate(certificate):
            figures[c, k] = figure
        for k in range(first, end):
            support[k] = rows[support[k]]
            figures[c, INTERCEPT] -= values[k] * shifts[support[k]]
        sizes[c] = end - first
    return support[:end], values[:end], sizes, figures, steps, trail
