"""The solvers, behind one contract: `solve(problem, control, **options)` returns coefficients.

They are feasible, and exactly zero or at their bounds where they are not free. A solver counts its
iterations and reports its progress in `control`, and returns what it has when that is exhausted.
Whether the result is optimal is for `problem.referee` to say.
"""

from collections.abc import Callable

from svmlab.svm.compute.rows import Array
from svmlab.svm.solvers import cvxopt, gradient, linear, smo

SOLVERS: dict[str, Callable[..., Array]] = {
    "smo": smo.solve,
    "linear": linear.solve,
    "cvxopt": cvxopt.solve,
    "gradient": gradient.solve,
}
