"""Compiling, or loading from the cache, ahead of a fit that is to be timed."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from svmlab.svm.compute import stored
from svmlab.svm.control import watching
from svmlab.svm.estimator import SVC
from svmlab.svm.parameters import check
from svmlab.svm.solvers.steps import pivoting, working_set


def warm_up(model: SVC, X: Any, y: Any = None) -> None:
    """Make ready all the code that this model may need, to fit such data and to predict."""
    many_classes = y is not None and len(np.unique(y)) > 2
    with warnings.catch_warnings(), watching(lambda progress: None):
        warnings.simplefilter("ignore")
        _exercise(check(model), model.kernel == "linear", sparse.issparse(X), many_classes)


@cache
def _exercise(solver: str, linear: bool, is_sparse: bool, many_classes: bool) -> None:
    X, y = np.random.default_rng(0).normal(size=(400, 2)), np.arange(400) % 2
    kernel = "linear" if linear else "rbf"
    SVC(kernel=kernel, solver="smo", max_iter=9).fit(X, y).predict(X)
    SVC(kernel=kernel, solver="smo", max_iter=9).fit(X[:9], y[:9])  # so few rows use float64
    SVC(kernel=kernel, solver=solver, max_iter=2).fit(X[:9], y[:9])
    if many_classes:
        SVC(kernel=kernel).fit(X[:3], [0, 1, 2])
    if solver == "linear":  # enough rows for its interior-point method
        SVC(kernel=kernel, max_iter=2).fit(X.repeat(5, axis=0), y.repeat(5))
    if linear and is_sparse:
        SVC(kernel=kernel, max_iter=1).fit(sparse.eye_array(4, 10_000, format="csr"), y[:4])
    pivoting.improve(np.eye(1), np.zeros((4, 1)), 0.0)
    working_set.live_rows(np.zeros((4, 1)), 0.0, 0.0)
    first = np.arange(1)
    for K in np.ones((1, 1), np.float32), np.ones((1, 1)):
        stored.copy_block(K, first, first, K)
        stored.weighted_sums(K, first, first, np.ones(1))
