"""The one result that every binary problem ends in."""

from typing import NamedTuple

import numpy as np

from svmlab.svm.certificate import Certificate
from svmlab.svm.compute.rows import Array
from svmlab.svm.problem import Problem


class Solution(NamedTuple):
    """One binary problem's support rows, their signed coefficients, and how they were reached."""

    rows: Array
    coef: Array
    bounded: Array
    certificate: Certificate
    iterations: int = 0
    history: Array = np.empty((0, 3))
    beyond_float64: bool = False


def solution_of(problem: Problem, coef: Array, intercept: float = np.nan) -> Solution:
    certificate = problem.referee.certify(coef, intercept)
    support = coef.nonzero()[0]
    sizes = abs(coef[support])
    solution = Solution(
        problem.rows[support], coef[support], sizes >= problem.bounds[support], certificate
    )
    if not problem.capped:
        return solution
    held = ~solution.bounded & (sizes >= problem.limits[support])
    return solution._replace(beyond_float64=bool(held.any()))


def one_sided(signs: Array) -> Solution | None:
    """The constant solution, if weights of zero have left a problem without one of its classes."""
    if 0 < np.count_nonzero(signs > 0) < len(signs):
        return None
    constant = Certificate(0.0, 0.0, 0.0, signs[0] if len(signs) else 0.0, 0.0)
    return Solution(np.empty(0, np.int64), np.empty(0), np.empty(0, bool), constant)
