"""scikit-learn's solution of our problem, in our layout of binary problems."""

import time
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.svm import SVC

from svmlab.svm.multiclass import REST, pairings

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
    classes, codes = np.unique(y, return_inverse=True)
    pairs = pairings(len(classes), parameters["multiclass"])
    # SVC leaves out rows of weight zero, but then miscounts its support vectors and classes.
    kept = np.flatnonzero(weights)
    X, X_test, codes, weights = _narrow(X), _narrow(X_test), codes[kept], weights[kept]
    X_kept = X if len(kept) == len(y) else X[kept]
    present = np.unique(codes)
    targets = [codes == code for code in present] if pairs[0, 1] == REST else [codes]
    place, constant = _layout(pairs, present)
    shared = {name: parameters[name] for name in _SHARED} | {"decision_function_shape": "ovo"}
    SVC().fit([[0], [1]], [0, 1])  # untimed, as our own first call is

    def decide(rows: Any) -> np.ndarray:
        return np.column_stack([model.decision_function(rows) for model in models])

    def placed(values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(values @ place.T + constant)

    start = time.perf_counter()
    models = [SVC(**shared).fit(X_kept, target, weights) for target in targets]
    fitted = time.perf_counter()
    decisions = decide(X if X_test is None else X_test)
    seconds = {"fit": fitted - start, "predict": time.perf_counter() - fitted}
    if not np.isfinite(decisions).all():
        raise FloatingPointError("its decision values are not finite")
    coef = sparse.vstack([row for model in models for row in coefficients(model, len(kept))])
    return Solution(
        coef=place @ coef @ sparse.eye_array(len(y), format="csr")[kept],
        intercept=placed(np.concatenate([model.intercept_ for model in models])),
        decisions=placed(decisions),
        train_decisions=None if X_test is None else placed(decide(X)),
        seconds=seconds,
    )


def _narrow(X: Any) -> Any:
    """SVC refuses a sparse matrix whose indices have 64 bits."""
    if not sparse.issparse(X):
        return X
    return sparse.csr_array((X.data, *sparse.safely_cast_index_arrays(X)), shape=X.shape)


def _layout(pairs: np.ndarray, present: np.ndarray) -> tuple[sparse.csr_array, np.ndarray]:
    """The map from SVC's problems to ours, and the constant answer to those that lack a side."""
    positive, negative = np.isin(pairs, [*present, REST]).T
    place = sparse.eye_array(len(pairs), format="csr")[:, positive & negative]
    # Left with two classes, SVC takes the later for the positive one.
    flipped = len(present) == 2 and len(pairs) > 1 and pairs[0, 1] != REST
    return -place if flipped else place, positive.astype(float) - negative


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
