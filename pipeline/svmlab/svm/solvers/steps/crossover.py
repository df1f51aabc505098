"""From an interior point, where no multiplier is exactly zero or at its bound, to a solution."""

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.smo import Ascent


def cross_over(problem: Problem, control: Control, multipliers: Array, slack: Array) -> Array:
    """`slack` is each row's margin less 1.

    At the optimum either a row's slack or its distance from a bound is zero. The smaller of the
    two is taken to be that one, which needs no threshold. SMO then mends what this disturbed.
    """
    a = np.clip(multipliers, 0, problem.limits)
    typical = np.minimum(np.square(a).sum() / (a.sum() or 1), problem.limits)
    a = np.where(a < typical * slack, 0, a)
    a = np.where(problem.limits - a < -typical * slack, problem.limits, a)
    return Ascent(problem, control, finishing=True).run(problem.feasible(problem.signs * a))
