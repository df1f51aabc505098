"""From an interior point, where no multiplier is exactly zero or at its bound, to a solution."""

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.smo import Ascent
from svmlab.svm.solvers.steps import pivoting
from svmlab.svm.solvers.steps.working_set import COEF


def cross_over(
    problem: Problem, control: Control, multipliers: Array, slack: Array, rank: int | None = None
) -> Array:
    """`slack` is each row's margin less 1. No solution needs more than `rank` free rows.

    At the optimum either a row's slack or its distance from a bound is zero. The smaller of the
    two is taken to be that one, which needs no threshold. SMO then mends what this disturbed.
    """
    a = np.clip(multipliers, 0, problem.limits)
    typical = np.minimum(np.square(a).sum() / (a.sum() or 1), problem.limits)
    a = np.where(a < typical * slack, 0, a)
    a = np.where(problem.limits - a < -typical * slack, problem.limits, a)
    coef = problem.feasible(problem.signs * a)
    if rank:
        _thin_out(problem, control, coef, rank)
    return Ascent(problem, control, finishing=True).run(coef)


def _thin_out(problem: Problem, control: Control, coef: Array, rank: int) -> None:
    """Of many equally good solutions an interior point finds the middle one, with most free rows.

    Newton's walk under a faint push goes far along directions that change no decision value, and
    so takes the spare rows to their bounds.
    """
    free = np.flatnonzero((problem.lower < coef) & (coef < problem.upper))
    if len(free) <= 2 * rank:
        return
    rng, left, size = np.random.default_rng(0), free[:0], max(rank, 64)
    free = rng.permutation(free)
    for first in range(0, len(free), size):
        problem.gram.team.check()
        if control.exhausted or len(left) > 2 * size:
            return
        rows = np.concatenate([left, free[first : first + size]])
        K = problem.gram.block(problem.rows[rows], np.float64)
        push = 1e-4 * control.tol * rng.uniform(-1, 1, len(rows))
        lower, upper = problem.lower[rows], problem.upper[rows]
        state = np.array([coef[rows], push, lower, upper])
        pivoting.improve(K, state, np.inf)
        coef[rows] = state[COEF]
        left = rows[(lower < coef[rows]) & (coef[rows] < upper)]
