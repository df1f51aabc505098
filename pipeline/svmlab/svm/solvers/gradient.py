"""Penalised gradient ascent on the dual, one coefficient at a time: the simplest method here."""

import numpy as np

from svmlab.svm.compute.rows import Array, as_rows
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.steps.coordinates import Schedule, ascend
from svmlab.svm.solvers.steps.matrix import whole_matrix

_MOST_WORK, _FEWEST_PASSES = 3e10, 1000


def solve(
    problem: Problem,
    control: Control,
    *,
    step: float | None = None,
    penalty: float | None = None,
    penalty_growth: float = 0.0,
    passes: int | None = None,
    shuffle: bool = True,
    multiplier: bool = True,
) -> Array:
    """By default it takes the best step for each row, and passes until it converges or gives up."""
    K = whole_matrix(problem, "gradient", copies=1)
    diagonal = K.diagonal().copy()
    if penalty is None:
        penalty = 0.1 * abs(diagonal).mean() or 1.0
    schedule = Schedule(float(step or 0), float(penalty_growth), bool(shuffle), bool(multiplier))
    coef = np.zeros(len(K)) if problem.start is None else problem.start.copy()
    spent = 0.0
    for violation, work in ascend(
        problem, control, coef, as_rows(K), diagonal, float(penalty), schedule, passes or 2**62
    ):
        if violation <= control.tol:
            for candidate in _candidates(problem, coef):
                if problem.referee.certify(candidate).violation <= control.tol:
                    return candidate
        spent += work
        if passes is None and spent > _MOST_WORK and control.iterations > _FEWEST_PASSES:
            break
    return problem.feasible(coef)


def _candidates(problem: Problem, coef: Array) -> list[Array]:
    """A penalty only nears a solution that has no free coefficient, so try that corner first."""
    corner = np.where(abs(coef) > problem.limits / 2, problem.signs * problem.limits, 0)
    near = corner.any() and (abs(coef - corner) < 0.01 * problem.limits).all()
    return [problem.feasible(point) for point in [corner] * bool(near) + [coef]]
