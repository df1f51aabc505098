"""scikit-learn's solution of our problem, in our layout of binary problems."""

import time
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import SVC

_SHARED = ("C", "kernel", "gamma", "degree", "coef0", "tol", "cache_size")


@dataclass(frozen=True)
class Solution:
    coef: sparse.csr_array  # signed; a row for each binary problem, a column for each training row
    intercept: np.ndarray
    decisions: np.ndarray  # on the test rows or, without any, the training rows
    train_decisions: np.ndarray | None  # if there are test rows
    seconds: dict[str, float]


def solve(parameters: dict, X: Any, y: np.ndarray, weights: np.ndarray, X_test: Any) -> Solution:
    """SVC itself is one-vs-one, so one-vs-rest takes a binary SVC for each class."""
    classes = np.unique(y)
    one_vs_rest = parameters["multiclass"] == "ovr" and len(classes) > 2
    targets = [y == label for label in classes] if one_vs_rest else [y]
    shared = {name: parameters[name] for name in _SHARED}
    SVC().fit([[0], [1]], [0, 1])  # untimed, as our own first call is

    def decide(rows: Any) -> np.ndarray:
        return np.column_stack([model.decision_function(rows) for model in models])

    start = time.perf_counter()
    models = [SVC(**shared, decision_function_shape="ovo").fit(X, t, weights) for t in targets]
    fitted = time.perf_counter()
    decisions = decide(X if X_test is None else X_test)
    seconds = {"fit": fitted - start, "predict": time.perf_counter() - fitted}
    return Solution(
        coef=sparse.vstack([row for model in models for row in coefficients(model, len(y))]),
        intercept=np.concatenate([model.intercept_ for model in models]),
        decisions=decisions,
        train_decisions=None if X_test is None else decide(X),
        seconds=seconds,
    )


def coefficients(model: SVC, n_rows: int) -> list[sparse.csr_array]:
    """In the problem i < j, class i has its coefficients in row j - 1, and class j in row i."""
    dual = sparse.csr_array(model.dual_coef_).toarray()
    of_class = np.split(np.arange(len(model.support_)), np.cumsum(model.n_support_)[:-1])
    rows = []
    for i, j in combinations(range(len(of_class)), 2):
        coef = np.zeros((1, n_rows))
        coef[0, model.support_[of_class[i]]] = dual[j - 1, of_class[i]]
        coef[0, model.support_[of_class[j]]] = dual[i, of_class[j]]
        rows.append(sparse.csr_array(coef))
    return rows
