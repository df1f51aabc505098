"""Copying rows into the layouts that `tiles` multiplies."""

from typing import NamedTuple

import numpy as np

from svmlab.svm.compute.compiling import compiled, internal
from svmlab.svm.compute.rows import Array, Rows, span, unsigned
from svmlab.svm.compute.simd import lanes, splat, store
from svmlab.svm.kernels import Kernel

GROUP = 6  # rows of Z whose products fit in the registers together


class Side(NamedTuple):
    """Some rows of a matrix, with the squared norms of all its centred rows."""

    data: Rows
    squares: Array
    rows: Array


@internal(forceinline=True)
def row_scale(kernel: Kernel) -> float:
    """With both rows times this, u is their product plus each row's offset."""
    return np.sqrt(2 * kernel.gamma if kernel.radial else kernel.gamma)


@internal(forceinline=True)
def row_offset(kernel: Kernel, square: float) -> float:
    return -kernel.gamma * square if kernel.radial else kernel.coef0 / 2


@compiled(brief=True)
def gather(kernel: Kernel, Z: Side, like: Array) -> tuple[Array, Array, Array, Array]:
    """Z's rows side by side, centred and scaled, in the precision of `like`."""
    data, count, scale = Z.data, len(Z.rows), row_scale(kernel)
    starts = np.zeros(count + 1, np.int64)
    for j in range(count):
        start, stop = span(data, Z.rows[j])
        starts[j + 1] = starts[j] + np.int64(stop - start)
    spare = 0 if data.is_sparse else GROUP * data.width  # the last group reads past the end
    values = np.empty(starts[count] + spare, like.dtype)
    indices = np.empty(starts[count] if data.is_sparse else 0, np.int32)
    offsets = np.zeros(count + GROUP, like.dtype)
    for k in range(starts[count], len(values)):
        values[k] = 0
    for j in range(count):
        start, stop = span(data, Z.rows[j])
        to = unsigned(starts[j])
        offsets[j] = row_offset(kernel, Z.squares[Z.rows[j]])
        if data.is_sparse:
            for k in range(stop - start):
                values[to + k] = data.values[start + k] * scale
                indices[to + k] = data.indices[start + k]
        else:
            for k in range(stop - start):
                values[to + k] = (data.values[start + k] - data.centre[k]) * scale
    return values, indices, starts, offsets


@internal()
def pack_dense(X: Rows, rows: Array, scale: float, panel: Array) -> None:
    """Transpose the rows, so that one vector holds one feature of several rows."""
    step = lanes(panel)
    for lane in range(len(rows)):
        start = unsigned(rows[lane] * X.width)
        to = unsigned(lane // step * step * X.width + lane % step)
        for k in range(unsigned(X.width)):
            panel[to + k * unsigned(step)] = (X.values[start + k] - X.centre[k]) * scale


@internal()
def pack_sparse(X: Rows, rows: Array, scale: float, panel: Array, slots: Array) -> None:
    """Transpose just the features that the rows use. All others share slot 0, which is zero."""
    step, used = lanes(panel), 0
    for lane in range(len(rows)):
        start, stop = span(X, rows[lane])
        for k in range(start, stop):
            feature = np.uint32(X.indices[k])
            if slots[feature] == 0:
                used += 1
                slots[feature] = used
                for v in range(4):
                    store(panel, (4 * used + v) * step, splat(panel, 0))
            panel[unsigned(slots[feature] * 4 * step + lane)] = X.values[k] * scale


@internal()
def release_slots(X: Rows, rows: Array, slots: Array) -> None:
    for i in rows:
        start, stop = span(X, i)
        for k in range(start, stop):
            slots[np.uint32(X.indices[k])] = 0
