"""Kernel values between rows of X and of Z, one cache-sized tile at a time.

A tile is 4 vectors of X's rows by `CHUNK` of Z's rows. Its products, the kernel's formula and the
weighted sum all happen while it is in the first-level cache, so the whole matrix never exists.
Each row of X has a lane to itself: its result does not depend on the rows beside it, nor on the
thread that computes it.
"""

from typing import Any

import numpy as np

from svmlab.svm.compute.compiling import compiled, internal
from svmlab.svm.compute.packing import (
    GROUP,
    Side,
    pack_dense,
    pack_sparse,
    release_slots,
    row_offset,
    row_scale,
)
from svmlab.svm.compute.rows import Array, squared_distance, unsigned
from svmlab.svm.compute.simd import (
    VECTOR_BYTES,
    add_to,
    claim,
    fma,
    lanes,
    load,
    splat,
    store,
    summed,
)
from svmlab.svm.kernels import Kernel, formula

CHUNK = 48  # also the most terms that are summed in float32 before the sum moves to float64
TILE_BYTES = 4 * VECTOR_BYTES

# |x - z|^2 as |x|^2 + |z|^2 - 2 x'z cancels. Past these sizes of gamma (|x|^2 + |z|^2), in float32
# and float64, near pairs are recomputed from their differences.
FAR_32, FAR_64 = 300.0, 1e4


@internal()
def _dense_products(
    panel: Array, own: Array, vectors: int, Z: Any, first: int, count: int, width: int, tile: Array
) -> None:
    values, _, _, offsets = Z
    step, d = lanes(panel), unsigned(width)
    for j in range(first, first + count, GROUP):
        z0 = unsigned(j * width)
        z1, z2, z3 = z0 + d, z0 + d + d, z0 + d + d + d
        z4, z5 = z3 + d, z3 + d + d
        for v in range(vectors):
            base = load(own, v * step)
            u0, u1, u2 = base + offsets[j], base + offsets[j + 1], base + offsets[j + 2]
            u3, u4, u5 = base + offsets[j + 3], base + offsets[j + 4], base + offsets[j + 5]
            for k in range(d):
                x = load(panel, (v * width + np.int64(k)) * step)
                u0, u1 = fma(x, values[z0 + k], u0), fma(x, values[z1 + k], u1)
                u2, u3 = fma(x, values[z2 + k], u2), fma(x, values[z3 + k], u3)
                u4, u5 = fma(x, values[z4 + k], u4), fma(x, values[z5 + k], u5)
            at = (4 * (j - first) + v) * step
            store(tile, at, u0)
            store(tile, at + 4 * step, u1)
            store(tile, at + 8 * step, u2)
            store(tile, at + 12 * step, u3)
            store(tile, at + 16 * step, u4)
            store(tile, at + 20 * step, u5)


@internal()
def _sparse_products(
    panel: Array, own: Array, slots: Array, Z: Any, first: int, count: int, tile: Array
) -> None:
    values, indices, starts, offsets = Z
    step = lanes(panel)
    for j in range(first, first + count):
        u0, u1 = load(own, 0) + offsets[j], load(own, step) + offsets[j]
        u2, u3 = load(own, 2 * step) + offsets[j], load(own, 3 * step) + offsets[j]
        for k in range(unsigned(starts[j]), unsigned(starts[j + 1])):
            at, z = slots[np.uint32(indices[k])] * 4 * step, values[k]
            u0, u1 = fma(load(panel, at), z, u0), fma(load(panel, at + step), z, u1)
            u2, u3 = fma(load(panel, at + 2 * step), z, u2), fma(load(panel, at + 3 * step), z, u3)
        at = 4 * (j - first) * step
        store(tile, at, u0)
        store(tile, at + step, u1)
        store(tile, at + 2 * step, u2)
        store(tile, at + 3 * step, u3)


@internal()
def _redo_far_pairs(
    gamma: float, X: Side, rows: Array, Z: Side, first: int, count: int, tile: Array
) -> None:
    far = FAR_32 if tile.itemsize == 4 else FAR_64
    for j in range(count):
        z = Z.rows[first + j]
        for lane in range(len(rows)):
            size = gamma * (X.squares[rows[lane]] + Z.squares[z])
            at = j * 4 * lanes(tile) + lane
            # Unless the value is surely negligible. A NaN is not sure.
            if size > far and not -np.inf < tile[at] < -50 - 1e-4 * size:
                tile[at] = -gamma * squared_distance(X.data, rows[lane], Z.data, z)


@internal()
def _apply_formula(kernel: Kernel, tile: Array, vectors: int, count: int) -> None:
    step = lanes(tile)
    if vectors == 4:
        for k in range(4 * count):
            store(tile, k * step, formula(kernel.code, load(tile, k * step), kernel.degree))
    else:
        for k in range(vectors * count):
            at = (4 * (k % count) + k // count) * step
            store(tile, at, formula(kernel.code, load(tile, at), kernel.degree))


@internal()
def _accumulate(
    tile: Array, first: int, count: int, weights: Any, cursors: Array, totals: Array
) -> None:
    """totals[p] += the tile's columns, weighted by their part of row p of a CSR matrix."""
    values, columns, starts = weights
    step = lanes(tile)
    for p in range(len(cursors)):
        k, stop = cursors[p], starts[p + 1]
        s0 = s1 = s2 = s3 = splat(tile, 0)
        while k < stop and columns[unsigned(k)] < first + count:
            at, w = (columns[unsigned(k)] - first) * 4 * step, values[unsigned(k)]
            s0, s1 = fma(load(tile, at), w, s0), fma(load(tile, at + step), w, s1)
            s2, s3 = fma(load(tile, at + 2 * step), w, s2), fma(load(tile, at + 3 * step), w, s3)
            k += 1
        if k > cursors[p]:
            cursors[p] = k
            add_to(totals, 4 * p * step, s0)
            add_to(totals, (4 * p + 1) * step, s1)
            add_to(totals, (4 * p + 2) * step, s2)
            add_to(totals, (4 * p + 3) * step, s3)


@internal()
def _reflect(tile: Array, weights: Array, out: Array) -> None:
    """out[j] = column j of the tile, weighted by lane."""
    step = lanes(tile)
    for j in range(len(out)):
        total = splat(tile, 0)
        for v in range(4):
            total = fma(load(tile, (4 * j + v) * step), load(weights, v * step), total)
        out[j] = summed(total)


@internal()
def _write(
    tile: Array, first: int, count: int, start: int, n_rows: int, half: bool, block: Array
) -> None:
    """Put the tile in its place in the block and, for a half, in its mirror image's."""
    step = lanes(tile)
    for j in range(count):
        for lane in range(0, n_rows, step):
            store(
                block, (first + j) * block.shape[1] + start + lane, load(tile, 4 * j * step + lane)
            )
    for lane in range(n_rows if half else 0):
        for j in range(min(count, start - first)):
            block[unsigned(start + lane), unsigned(first + j)] = tile[unsigned(4 * j * step + lane)]


@compiled()
def evaluate(
    kernel: Kernel,
    X: Side,
    Z: Side,
    gathered: tuple[Array, Array, Array, Array],
    weights: tuple[Array, Array, Array],
    sums: Array,
    block: Array,
    half: bool,
    mirrors: Array,
    counter: Array,
    last: int,
) -> None:
    """Work through the tiles of X's rows from `counter[0]` up to `last`; threads share the counter.

    With K[j, i] the kernel's value for Z's row j and X's row i, it sets `sums = weights @ K` and,
    unless that is empty, `block = K`. The block's rows are a whole number of vectors long.

    If X is Z, a tile may do `half` the work and stop at the diagonal. Its row of `mirrors` then
    gets what its values add to the sums of the earlier rows.
    """
    data, step, n_columns = X.data, lanes(block), len(Z.rows)
    n_slots = min(data.width, 4 * step * data.longest) + 1
    panel = np.empty(n_slots * 4 * step, block.dtype)
    slots = np.zeros(data.width if data.is_sparse else 0, np.int32)
    own, own_weights = np.zeros(4 * step, block.dtype), np.zeros(4 * step, block.dtype)
    tile = np.zeros(CHUNK * 4 * step, block.dtype)
    totals = np.empty(len(sums) * 4 * step)
    cursors = np.empty(len(sums), np.int64)
    for k in range(4 * step if data.is_sparse else len(panel)):
        panel[k] = 0
    lowest = 0.0
    for offset in gathered[3]:
        lowest = min(lowest, offset)

    while True:
        number = claim(counter)
        if number >= last:
            return
        start = number * 4 * step
        rows = X.rows[start : start + 4 * step]
        vectors = (len(rows) + step - 1) // step
        reach = lowest
        for lane in range(len(rows)):
            own[lane] = row_offset(kernel, X.squares[rows[lane]])
            reach = min(reach, lowest + own[lane])
        if data.is_sparse:
            pack_sparse(data, rows, row_scale(kernel), panel, slots)
        else:
            pack_dense(data, rows, row_scale(kernel), panel)
        if half:
            n_columns = start + len(rows)
        if len(mirrors):
            for lane in range(4 * step):
                own_weights[lane] = weights[0][start + lane] if lane < len(rows) else 0
        for k in range(len(totals)):
            totals[k] = 0
        for p in range(len(sums)):
            cursors[p] = weights[2][p]

        for first in range(0, n_columns, CHUNK):
            count = min(CHUNK, n_columns - first)
            if data.is_sparse:
                _sparse_products(panel, own, slots, gathered, first, count, tile)
            else:
                _dense_products(panel, own, vectors, gathered, first, count, data.width, tile)
            if kernel.radial and -reach > 0.99 * (FAR_32 if tile.itemsize == 4 else FAR_64):
                _redo_far_pairs(kernel.gamma, X, rows, Z, first, count, tile)
            _apply_formula(kernel, tile, vectors, count)
            _accumulate(tile, first, count, weights, cursors, totals)
            if len(mirrors):
                mirror = mirrors[number - last + len(mirrors)]
                _reflect(tile, own_weights, mirror[first : min(first + count, start)])
            if len(block):
                _write(tile, first, count, start, len(rows), half, block)

        for p in range(len(sums)):
            for lane in range(len(rows)):
                sums[p, start + lane] = totals[p * 4 * step + lane]
        if data.is_sparse:
            release_slots(data, rows, slots)
