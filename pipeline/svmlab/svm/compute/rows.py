"""Dense and sparse rows in one form, so that one compiled function serves both."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmlab.svm.compute.compiling import REORDER, compiled, internal

Array = np.ndarray
Matrix = Any  # a dense array or a SciPy sparse one

# Numba tests a signed index for being negative, which stops a loop from vectorising.
unsigned: Any = np.uint64


def _read_only(array: Array, dtype: type) -> Array:
    # Writable and read-only arrays would each need their own compilation.
    view: Array = np.ascontiguousarray(array, dtype).reshape(-1).view()
    view.flags.writeable = False
    return view


_NO_INDICES = _read_only(np.empty(0), np.int32)
_NO_STARTS = _read_only(np.empty(0), np.int64)
NO_CENTRE = _read_only(np.empty(0), np.float64)


class Rows(NamedTuple):
    """A float64 matrix, not copied. Dense rows are read as `row - centre`."""

    values: Array
    indices: Array  # of a CSR matrix
    starts: Array  # of a CSR matrix
    centre: Array
    width: int
    longest: int  # the most values that one row stores
    is_sparse: bool


def as_rows(X: Matrix, centre: Array = NO_CENTRE) -> Rows:
    """View a dense matrix, or a CSR matrix in canonical form."""
    width = X.shape[1]
    if sparse.issparse(X):
        longest = int(np.diff(X.indptr).max(initial=0))
        indices, starts = _read_only(X.indices, np.int32), _read_only(X.indptr, np.int64)
        return Rows(
            _read_only(X.data, np.float64), indices, starts, NO_CENTRE, width, longest, True
        )
    centre = _read_only(centre if len(centre) else np.zeros(width), np.float64)
    return Rows(_read_only(X, np.float64), _NO_INDICES, _NO_STARTS, centre, width, width, False)


@internal(forceinline=True)
def span(X: Rows, i: int) -> tuple[Any, Any]:
    """Where row i lies in `X.values`."""
    if X.is_sparse:
        return unsigned(X.starts[i]), unsigned(X.starts[i + 1])
    return unsigned(i * X.width), unsigned((i + 1) * X.width)


@compiled(fastmath=REORDER)
def squared_norms(X: Rows, count: int) -> Array:
    out = np.empty(count)
    for i in range(count):
        start, stop = span(X, i)
        total = 0.0
        if X.is_sparse:
            for k in range(start, stop):
                total += X.values[k] * X.values[k]
        else:
            for k in range(start, stop):
                value = X.values[k] - X.centre[k - start]
                total += value * value
        out[i] = total
    return out


@internal()
def squared_distance(X: Rows, i: int, Z: Rows, j: int) -> float:
    """|x - z|^2 from the differences themselves, for rows stored alike."""
    a, a_stop = span(X, i)
    b, b_stop = span(Z, j)
    one, total = unsigned(1), 0.0
    while a < a_stop or b < b_stop:
        in_x, in_z = a < a_stop, b < b_stop
        if X.is_sparse and in_x and in_z:
            in_x, in_z = X.indices[a] <= Z.indices[b], Z.indices[b] <= X.indices[a]
        difference = 0.0
        if in_x:
            difference += X.values[a]
            a += one
        if in_z:
            difference -= Z.values[b]
            b += one
        total += difference * difference
    return total


@internal(fastmath=REORDER, forceinline=True)
def dot(X: Rows, i: int, w: Array) -> float:
    """Row i, as it is stored, times w."""
    start, stop = span(X, i)
    total = 0.0
    if X.is_sparse:
        for k in range(start, stop):
            total += X.values[k] * w[np.uint32(X.indices[k])]
    else:
        for k in range(start, stop):
            total += X.values[k] * w[k - start]
    return total


@internal(forceinline=True)
def add_row(X: Rows, i: int, weight: float, w: Array) -> None:
    """w += weight * (row i - centre)."""
    start, stop = span(X, i)
    if X.is_sparse:
        for k in range(start, stop):
            w[np.uint32(X.indices[k])] += weight * X.values[k]
    else:
        for k in range(start, stop):
            w[k - start] += weight * (X.values[k] - X.centre[k - start])


@compiled()
def combine(X: Rows, rows: Array, weights: Array) -> Array:
    """The weighted sum of the centred rows."""
    w = np.zeros(X.width)
    for k in range(len(rows)):
        add_row(X, rows[k], weights[k], w)
    return w


@compiled()
def project(X: Rows, rows: Array, directions: Array) -> Array:
    """`directions @ X[rows].T`. Unlike BLAS, it rounds a row alike wherever the row stands."""
    out = np.empty((len(directions), len(rows)))
    for first in range(0, len(rows), 64):  # these rows stay in the cache for all directions
        for p in range(len(directions)):
            w = directions[p]
            for k in range(first, min(first + 64, len(rows))):
                out[p, k] = dot(X, rows[k], w)
    return out
