"""All of a classifier's small problems in one compiled call."""

import numpy as np

from svmlab.svm.certificate import Certificate
from svmlab.svm.compute import stored
from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array
from svmlab.svm.multiclass import REST
from svmlab.svm.solution import Solution
from svmlab.svm.solvers import small

_MOST_POINTS = 20


def solve(
    K: Array, shifts: Array, spread: Array, codes: Array, bounds: Array, pairings: Array, tol: float
) -> list[Solution | None]:
    """Each problem's solution, or None where `small` did not reach it.

    K is the whole matrix, and `shifts` is as `Gram.shifts` gives it.
    """
    sizes = np.append(np.bincount(codes, minlength=pairings.max() + 1), len(codes))
    room = np.minimum(sizes[pairings].sum(axis=1), len(codes)).sum()
    rows, coef, ends = np.empty(room, np.int64), np.empty(room), np.zeros(len(pairings) + 1, int)
    figures = np.full((len(pairings), len(Certificate._fields)), np.inf)
    history, lengths = np.zeros((len(pairings), _MOST_POINTS, 3)), np.ones(len(pairings), int)
    problems, results = (codes, bounds, pairings), (rows, coef, ends, figures, history, lengths)
    _solve(K, shifts, spread, problems, float(tol), results)

    bounded = abs(coef[: ends[-1]]) >= bounds[rows[: ends[-1]]]
    steps = history[np.arange(len(pairings)), lengths - 1, 0].astype(int).tolist()
    parts = map(slice, ends.tolist(), ends[1:].tolist())
    certificates = map(Certificate._make, figures.tolist())
    return [
        Solution(rows[part], coef[part], bounded[part], certificate, count, points[:length])
        if certificate.violation <= tol
        else None
        for part, certificate, count, points, length in zip(
            parts, certificates, steps, history, lengths.tolist(), strict=True
        )
    ]


@compiled()
def _solve(
    K: Array, shifts: Array, spread: Array, problems: tuple, tol: float, results: tuple
) -> None:
    codes, bounds, pairings = problems
    support_rows, support_coef, ends, figures, history, lengths = results
    members, signs = np.empty(len(codes), np.int64), np.empty(len(codes))
    one = np.ones(1)
    for p in range(len(pairings)):
        positive, negative, count = pairings[p, 0], pairings[p, 1], 0
        for i in range(len(codes)):
            members[count], signs[count] = i, 1 if codes[i] == positive else -1
            count += (codes[i] == positive) | (codes[i] == negative) | (negative == REST)
        rows, block = members[:count], np.zeros((count, (count + 7) // 8 * 8))
        stored.copy_block(K, rows, rows, block)
        support, coef, _, certificate, steps, trail = small.solve(
            block, rows, signs[:count], (bounds, spread, shifts), one, tol
        )

        for k in range(len(support)):
            support_rows[ends[p] + k], support_coef[ends[p] + k] = support[k], coef[k]
        ends[p + 1], lengths[p] = ends[p] + len(support), min(len(trail) + 2, _MOST_POINTS)
        for k in range(small.N_FIGURES):
            figures[p, k] = certificate[0, k]
        objective, violation = figures[p, small.OBJECTIVE], figures[p, small.VIOLATION]
        history[p, 0, 2] = 2  # the violation at the start
        for point in range(1, lengths[p]):
            for k, last in enumerate((np.float64(steps), objective, violation)):
                history[p, point, k] = trail[point - 1, k] if point < lengths[p] - 1 else last
