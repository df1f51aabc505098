"""The form in which sparse rows are quickest to work on."""

from typing import Any

import numpy as np
from scipy import sparse

from svmlab.svm.compute.rows import Matrix


class Form:
    """The form that suits some rows. Calling it puts those, or others to go with them, in it."""

    def __init__(self, rows: Matrix) -> None:
        n_rows, width = rows.shape
        # Mostly full rows are quicker, and hardly larger, when dense. They can be centred, too.
        self._sparse = sparse.issparse(rows) and rows.nnz <= 0.4 * n_rows * width
        # Hashed features are far more than are ever used, and must not cost time or memory.
        self.narrows = self._sparse and width > max(2**16, 2 * rows.nnz)
        self._used = np.append(np.unique(rows.indices), width) if self.narrows else None

    def __call__(self, X: Any) -> Matrix:
        if self._sparse != sparse.issparse(X):
            X = sparse.csr_array(X) if self._sparse else X.toarray()
        if self._used is None:
            return X
        # Used columns go to the odd places. The others share the even ones between, in order:
        # they meet no value of the first rows, so they count only towards their own row's norm.
        rank = self._used.searchsorted(X.indices)
        places = 2 * rank + (self._used[rank] == X.indices)
        return sparse.csr_array((X.data, places, X.indptr), (X.shape[0], 2 * len(self._used)))
