"""Compiling, or loading from the cache, ahead of a fit that is to be timed."""

import warnings
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse

from svmlab.svm.control import watching
from svmlab.svm.estimator import SVC
from svmlab.svm.parameters import check
from svmlab.svm.solvers.steps import newton


def warm_up(model: SVC, X: Any) -> None:
    """Make ready all the code that this model may need, to fit X and to predict."""
    with warnings.catch_warnings(), watching(lambda progress: None):
        warnings.simplefilter("ignore")
        _exercise(check(model), model.kernel == "linear", sparse.issparse(X))


@cache
def _exercise(solver: str, linear: bool, is_sparse: bool) -> None:
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 64)), np.arange(600) % 2
    kernel = "linear" if linear else "rbf"
    for scale in 1.0, 1e8:  # the second is beyond float32
        model = SVC(kernel="linear" if linear else "poly", solver="smo", gamma=scale, max_iter=9)
        model.fit(X, y).decision_function(X)
    SVC(kernel=kernel, solver=solver, max_iter=2).fit(X[:60, :2], y[:60]).predict(X[:, :2])
    newton.improve(np.eye(3), np.zeros(3), np.arange(3.0), -np.ones(3), np.ones(3))
    if linear and is_sparse:
        SVC(kernel=kernel, max_iter=1).fit(sparse.eye_array(4, 10_000, format="csr"), y[:4])
