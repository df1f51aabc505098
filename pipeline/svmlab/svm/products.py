"""Kernel values between two sets of rows: on threads, interruptible, with known rounding."""

from typing import Any

import numpy as np

from svmlab.svm.compute import packing, tiles
from svmlab.svm.compute.packing import Side
from svmlab.svm.compute.rows import Array, Rows
from svmlab.svm.kernels import Kernel
from svmlab.svm.threads import Team

Weights = tuple[Array, Array, Array]  # a CSR matrix's data, indices and indptr; 64-bit, sorted

# Work is counted in nominal processor cycles, never timed, so that no choice depends on the clock.
WORTH_THREADS = 6e5
_BETWEEN_CHECKS = 3e8

_NO_WEIGHTS = np.empty(0), np.empty(0, np.int64), np.zeros(1, np.int64)
_MOST_MIRRORED = 2**21  # values held at once
_NO_BLOCK: dict[type, Array] = {kind: np.empty((0, 0), kind) for kind in (np.float32, np.float64)}
ROUNDING: dict[type, float] = {np.float32: 2.0**-24, np.float64: 2.0**-53}


def value_cost(X: Rows, n_rows: int) -> float:
    """Cycles for one kernel value in float32. Float64 takes 2.5 times as long."""
    return 1 + len(X.values) / max(n_rows, 1) / (8 if X.is_sparse else 16)


def empty_block(n_rows: int, dtype: type) -> Array:
    """Room for a square of kernel values, with each row padded to a whole number of vectors."""
    return np.empty((n_rows, -(-n_rows // 16) * 16), dtype)


def gather(kernel: Kernel, Z: Side, dtype: type) -> Any:
    return packing.gather(kernel, Z, _NO_BLOCK[dtype])


def products(
    kernel: Kernel,
    X: Side,
    Z: Side,
    gathered: Any,
    team: Team,
    cost: float,
    *,
    weights: Weights = _NO_WEIGHTS,
    block: Array | None = None,
    half: bool = False,
) -> Array:
    """Return `weights @ K(Z, X)`, and set `block = K(Z, X)`.

    With `half`, X is Z. Any weights are then one row, with none left out.
    """
    if block is None:
        block = _NO_BLOCK[gathered[0].dtype.type]
    sums = np.empty((len(weights[2]) - 1, len(X.rows)))
    tile_rows = tiles.TILE_BYTES // block.itemsize
    n_tiles = -(-len(X.rows) // tile_rows)
    tile_cost = 64 * (cost * (len(Z.rows) + 24) + len(weights[0]) / 16)
    batch = team.size * max(2, int(_BETWEEN_CHECKS / tile_cost))
    mirrors = _NO_BLOCK[np.float64]
    symmetric = half and len(sums)
    if symmetric:
        batch = min(batch, max(team.size, _MOST_MIRRORED // len(X.rows)))
    for first in range(0, n_tiles, batch):
        team.check()
        last = min(first + batch, n_tiles)
        if symmetric:
            mirrors = np.empty((last - first, last * tile_rows))
        job = kernel, X, Z, gathered, weights, sums, block, half, mirrors, np.array([first]), last
        if team.size > 1 and last - first > 1 and (last - first) * tile_cost > WORTH_THREADS:
            team.together(tiles.evaluate, *job)
        else:
            tiles.evaluate(*job)
        for number, mirror in enumerate(mirrors, first):  # in order, however they were batched
            sums[0, : number * tile_rows] += mirror[: number * tile_rows]
    return sums


def magnitudes(kernel: Kernel, squares: Array) -> tuple[Array, Array]:
    """For rows of these squared norms, `size` and `spread`.

    |K(x, z)| is at most size(x) size(z), and its rounding error is about spread(x) spread(z)
    roundings.
    """
    kind = kernel.kind
    with np.errstate(over="ignore", invalid="ignore"):
        u = kernel.gamma * squares + abs(kernel.coef0)
        if kernel.radial:
            u = np.minimum(2 * u, tiles.FAR_64)
        size = np.sqrt(kind.size(u, kernel.degree))
        return size, size * np.sqrt(1 + kind.condition(u, kernel.degree))


def float32_margin(X: Rows) -> float:
    """Times spread(x) and the sum of |weight| spread(z): more than a float32 sum can be off.

    It lets every term err in the same direction, each by several times the typical amount.
    """
    return ROUNDING[np.float32] * (8 + X.longest**0.5 / 2)


def suits_float32(spread: Array) -> bool:
    """Whether values of this spread, and their squares, lie well inside float32's range."""
    return bool(1e-5 < spread.max(initial=0) < 1e7)
