"""Choose and make the scaler."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from svmlab.data.dataset import Rows

_IMAGE_COLUMNS = 64


def choose_scale(scale: str, X: Rows, generated: bool) -> tuple[str, str]:
    """Resolve `auto` from the training rows. Returns the choice and its reason."""
    if scale != "auto":
        uncentred = sparse.issparse(X) and scale != "none"
        return scale, "as set, without centring so that zeros stay zeros" if uncentred else "as set"
    if generated:
        return "none", "generated data"
    if sparse.issparse(X):
        if np.abs(X.data).max(initial=0) <= 1:
            return "none", "sparse data already within [-1, 1]"
        return "minmax", "sparse data: each column over its largest size, so that zeros stay zeros"
    if (X.dtypes == np.float64).all() and _share_one_range(X.to_numpy()):
        return "none", "the columns share one range"
    return "standard", "the columns differ in range"


def make_scaler(scale: str, is_sparse: bool) -> Any:
    if scale == "standard":
        return StandardScaler(with_mean=not is_sparse)
    if scale == "minmax":
        return MaxAbsScaler() if is_sparse else MinMaxScaler(feature_range=(-1, 1))
    return None


def _share_one_range(X: np.ndarray) -> bool:
    """Standardising pixels would blow up the noise in those at the edge, which seldom vary."""
    X = X[:: 1 + len(X) // 50_000]
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    varies = high > low
    if varies.sum() < 4:
        return False
    low, high = low[varies], high[varies]
    span_all = high - low >= 0.9 * (high.max() - low.min())
    return bool(span_all.mean() >= (0.5 if X.shape[1] >= _IMAGE_COLUMNS else 0.9))
