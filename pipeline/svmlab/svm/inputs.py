"""Checking what users pass to `fit` and `predict`, and putting it in the solvers' terms."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from svmlab.svm.compute.rows import Array, Matrix
from svmlab.svm.gram import CallableGram, Gram, KernelGram, LinearGram, PrecomputedGram, batches
from svmlab.svm.kernels import LINEAR, Kernel
from svmlab.svm.sparsity import Form

OVERFLOW = (
    "The kernel's values overflow float64. Scale the features (with StandardScaler, say), or "
    "lower gamma or degree."
)


def count_rows(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)


def take(X: Any, rows: Array | slice) -> Any:
    """Rows of a matrix, or of whatever else a callable kernel works on."""
    if isinstance(X, list | tuple) and not isinstance(rows, slice):
        return [X[i] for i in rows]
    return getattr(X, "iloc", X)[rows]


def check_finite(values: Any) -> Any:
    if not np.isfinite(values).all():
        raise ValueError(OVERFLOW)
    return values


def checked_rows(estimator: Any, X: Any, kernel: Any, reset: bool) -> Any:
    """X as float64 rows, dense or canonical CSR. A callable kernel gets X as it is."""
    if _is_ready(estimator, X, reset):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        return X
    if callable(kernel):
        return X.tocsr() if sparse.issparse(X) else X
    formats = False if kernel == "precomputed" else "csr"
    X = validate_data(estimator, X, reset=reset, accept_sparse=formats, dtype=np.float64, order="C")
    if not sparse.issparse(X):
        return X
    # SciPy does not check this, and neither does compiled code.
    if X.nnz and not 0 <= X.indices.min() <= X.indices.max() < min(X.shape[1], 2**31):
        raise ValueError("X has column indices beyond its width, or beyond 2^31. Rebuild it.")
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _is_ready(estimator: Any, X: Any, reset: bool) -> bool:
    """For the usual input. scikit-learn's check takes longer than a small fit or prediction."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.size > 0
        and X.dtype == np.float64
        and X.flags.c_contiguous
        and not hasattr(estimator, "feature_names_in_")
        and (reset or X.shape[1] == getattr(estimator, "n_features_in_", None))
        and bool(np.isfinite(np.einsum("ij->", X)))
    )


def encoded_labels(y: Any, n_rows: int) -> tuple[Array, Array]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise ValueError("This classifier requires y to be passed, but the target y is None.")
    if not (type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iubU"):
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_classification_targets(y)
    if len(y) != n_rows:
        raise ValueError(f"X and y have inconsistent numbers of samples: {n_rows} and {len(y)}.")
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError(f"y has 1 class, {classes[0]}; a classifier needs two or more.")
    return classes, classes.searchsorted(y)


def class_weights(class_weight: Any, classes: Array, codes: Array) -> Array:
    if class_weight is None:
        return np.ones(len(classes))
    weights = compute_class_weight(class_weight, classes=classes, y=classes[codes])
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(f"class_weight must be finite and not negative, but it is {class_weight}.")
    return weights


def sample_weights(sample_weight: Any, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    if np.isscalar(sample_weight):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}; it needs ({n_rows},).")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must have no negative weight, and not all weights zero.")
    return weights


def present_classes(codes: Array, weights: Array, n_classes: int) -> Array:
    present = np.bincount(codes, weights, n_classes) > 0
    if np.count_nonzero(present) < 2:
        raise ValueError(
            "Only one class has rows to fit. Check sample_weight, class_weight and any folds."
        )
    return present


def row_weights(y: Any, class_weight: Any = None, sample_weight: Any = None) -> Array:
    """The factor on C for each row: its class's weight times its own."""
    classes, codes = encoded_labels(y, len(y))
    return class_weights(class_weight, classes, codes)[codes] * sample_weights(
        sample_weight, len(y)
    )


def resolve_gamma(gamma: float | str, X: Matrix) -> float:
    """The number that "scale" or "auto" stands for on this data."""
    if not isinstance(gamma, str):
        return float(gamma)
    if gamma == "auto":
        return 1 / X.shape[1]
    values = X.data if sparse.issparse(X) else np.ravel(X)
    count = X.shape[0] * X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        mean = values.sum(dtype=float) / count
        squares = (count - len(values)) * mean**2 if count > len(values) else 0.0
        for first in range(0, len(values), 2**15):  # in pieces, which need no copy of the data
            piece = values[first : first + 2**15] - mean
            squares += np.einsum("i,i->", piece, piece)
    check_finite(squares)
    return min(count / X.shape[1] / float(squares), 1e307) if squares else 1.0


def kernel_gram(kernel: Kernel, X: Matrix) -> Gram:
    X = Form(X)(X)
    gram = LinearGram(X) if kernel.code == LINEAR else KernelGram(kernel, X, kernel.radial)
    if not (gram.largest < 1e70 and gram.squares.max() * kernel.gamma < 1e290):
        raise ValueError(OVERFLOW)
    return gram


def precomputed_gram(K: Array) -> Gram:
    if K.shape[0] != K.shape[1]:
        raise ValueError(
            f"A precomputed kernel must be a square matrix, but its shape is {K.shape}."
        )
    tolerance = 1e-4 * max(K.max(), -K.min())
    if any(abs(K[part] - K[:, part].T).max() > tolerance for part in batches(len(K), len(K))):
        raise ValueError(
            "A precomputed kernel must be symmetric. Pass (K + K.T) / 2 if it is meant."
        )
    return PrecomputedGram(K)


def callable_gram(kernel: Callable[[Any, Any], Any], X: Any, memory: float) -> Gram:
    def values(columns: Array, rows: Array) -> Array:
        K = kernel(take(X, columns), take(X, rows))
        K = K.toarray() if sparse.issparse(K) else np.asarray(K, np.float64)
        if K.shape != (len(columns), len(rows)):
            raise ValueError(
                f"The kernel function returned shape {K.shape} for {len(columns)} and {len(rows)} "
                "rows. It must return the matrix of all their pairs."
            )
        return check_finite(K)

    rows = np.arange(count_rows(X))
    if 8 * len(rows) ** 2 <= memory:
        return precomputed_gram(np.ascontiguousarray(values(rows, rows)))
    pieces = np.array_split(rows, -(-len(rows) // 256))
    return CallableGram(values, np.concatenate([values(part, part).diagonal() for part in pieces]))
