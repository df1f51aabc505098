"""A start for many rows, from the solution for a sample of them.

Left alone, SMO spends most of its time moving noisy rows to their bounds a few at a time, while it
updates the gradient of rows that will never be support vectors. The sample shows both kinds.
"""

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.gram import Gram, StoredGram
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.steps.active import Start

FEWEST_ROWS = 2000


def sample(problem: Problem) -> Array:
    """Positions of an eighth of each class, the same on every call."""
    rng = np.random.default_rng(0)
    classes = [np.flatnonzero(problem.signs == sign) for sign in (1, -1)]
    return np.sort(np.concatenate([rng.permutation(rows)[::8] for rows in classes]))


def gram_for(problem: Problem, support_share: float, dtype: type) -> Gram:
    """With this share of support vectors, most of the matrix will be needed anyway."""
    if support_share > 0.5 and problem.gram.room(dtype) >= len(problem.rows):
        return StoredGram(problem.gram, problem.rows, dtype)
    return problem.gram


def extend(
    problem: Problem, gram: Gram, coef: Array, intercept: float, n_sampled: int, dtype: type
) -> Start:
    """`coef` is the sample's solution, with zeros for the other rows."""
    rows, signs = problem.rows, problem.signs
    support = coef.nonzero()[0]
    scores = gram.sums(rows, rows[support], coef[support], dtype)
    n_bounded = np.count_nonzero(abs(coef) == problem.limits)
    if n_bounded <= 0.6 * len(support) or isinstance(gram, StoredGram):
        return Start(coef.copy(), signs - scores, None)

    # The shares of bounded and of support rows carry over, roughly. Rounds put right the rest.
    by_margin = np.argsort(signs * (scores + intercept))
    growth = len(rows) / n_sampled
    start = _at_bounds(problem, by_margin[: int(0.8 * growth * n_bounded)])
    members = np.sort(by_margin[: int(1.2 * growth * len(support) + 0.03 * len(rows))])
    support, gradient = start.nonzero()[0], signs.copy()
    gradient[members] -= gram.sums(rows[members], rows[support], start[support], dtype)
    return Start(start, gradient, members)


def _at_bounds(problem: Problem, candidates: Array) -> Array:
    """Put the candidates on their bounds, in order, as far as the two classes balance."""
    coef = np.zeros(len(problem.rows))
    classes = [candidates[problem.signs[candidates] == sign] for sign in (1, -1)]
    total = min(problem.limits[rows].sum() for rows in classes)
    for rows in classes:
        limits = problem.limits[rows]
        share = total - (limits.cumsum() - limits)
        share = np.where(share > limits * (1 - 1e-9), limits, share * (share > limits * 1e-9))
        coef[rows] = problem.signs[rows] * share
    return coef
