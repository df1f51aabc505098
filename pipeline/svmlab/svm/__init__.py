"""The classifier and its solvers."""

from svmlab.svm.control import Progress, watching
from svmlab.svm.estimator import SVC, adopt
from svmlab.svm.inputs import resolve_gamma, row_weights
from svmlab.svm.kernels import KERNELS
from svmlab.svm.search import SVCCV
from svmlab.svm.solvers import SOLVERS
from svmlab.svm.warming import warm_up

__all__ = [
    "KERNELS",
    "SOLVERS",
    "SVC",
    "SVCCV",
    "Progress",
    "adopt",
    "resolve_gamma",
    "row_weights",
    "warm_up",
    "watching",
]
