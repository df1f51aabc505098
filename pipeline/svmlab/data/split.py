"""Raw training and test rows, and the stratified draw that parts them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from svmlab.data.dataset import Reading, Rows, feature_names
from svmlab.data.preprocessing import Preprocessor


@dataclass(frozen=True, eq=False)
class Split:
    """Rows in the order of their source. Without test rows, `X_test` and `y_test` are None."""

    X_train: Rows
    y_train: np.ndarray
    X_test: Rows | None
    y_test: np.ndarray | None
    scale: str
    reading: Reading
    report: dict[str, Any]

    @property
    def feature_names(self) -> list[str]:
        return feature_names(self.reading)

    @property
    def target(self) -> str:
        return self.reading["target"]["name"]

    def preprocessor(self) -> Preprocessor:
        """A new, unfitted preprocessor for these rows."""
        reading = self.reading
        return Preprocessor(
            columns=reading["columns"],
            scale=self.scale,
            decimal=reading["decimal"],
            date_format=reading["date_format"],
            missing=tuple(reading["missing"]),
            case_sensitive=bool(reading["case_sensitive"]),
        )


def take_rows(X: Rows, indices: np.ndarray) -> Rows:
    if sparse.issparse(X):
        return X[indices]
    if (X.dtypes == np.float64).all() and (matrix := X.to_numpy()).flags.c_contiguous:
        return pd.DataFrame(matrix.take(indices, axis=0), columns=X.columns, copy=False)
    return X.iloc[indices].reset_index(drop=True)


def draw_test_rows(y: np.ndarray, test_size: float, seed: int) -> np.ndarray:
    """Mark `test_size` of each class's rows, but leave every class a row to train on.

    The draw depends on which rows share a label, not on what the labels are called.
    """
    codes = pd.factorize(y)[0].astype(np.int16)
    counts = np.bincount(codes)
    shares = counts * test_size
    quotas = np.minimum(shares.astype(int), counts - 1)
    # Classes that lost most by rounding down make up the total.
    by_loss = np.argsort(quotas - shares, kind="stable")
    with_spare_rows = by_loss[(quotas < counts - 1)[by_loss]]
    quotas[with_spare_rows[: int(np.ceil(round(len(y) * test_size, 6))) - quotas.sum()]] += 1

    shuffled = np.random.RandomState(seed).permutation(len(y))
    by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
    rank = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    is_test = np.empty(len(y), dtype=bool)
    is_test[by_class] = rank < np.repeat(quotas, counts)
    return is_test
