"""A Cholesky factor, A = U'U, for a set of rows that grows and shrinks.

A is K plus a constant, which changes nothing while the coefficients' sum is fixed and can make K
definite. Its ridge turns a direction without curvature into a long step, which a bound then ends.
Slot s of U belongs to K's row `members[s]`, or is a gap, marked by a zero on the diagonal.
"""

import numpy as np

from svmlab.svm.compute.compiling import REORDER, internal
from svmlab.svm.compute.rows import Array, unsigned
from svmlab.svm.compute.simd import VECTOR_BYTES, fma, load, splat, store

SIDES = VECTOR_BYTES // 8  # right-hand sides that are solved at once, as the lanes of a vector


@internal()
def solve_transposed(U: Array, n: int, sides: Array) -> None:
    """Replace each column b of `sides` by U'^-1 b. There may be no gaps."""
    for k in range(0, n, 4):
        stop = min(k + 4, n)
        for i in range(k, stop):
            x = load(sides, SIDES * i) / U[i, i]
            store(sides, SIDES * i, x)
            for j in range(i + 1, stop):
                store(sides, SIDES * j, fma(x, -U[i, j], load(sides, SIDES * j)))
        if stop < n:  # four rows of U share a pass over the rest
            x0, x1 = 0 - load(sides, SIDES * k), 0 - load(sides, SIDES * (k + 1))
            x2, x3 = 0 - load(sides, SIDES * (k + 2)), 0 - load(sides, SIDES * (k + 3))
            for j in range(stop, n):
                at = unsigned(j)
                b = fma(x1, U[k + 1, at], fma(x0, U[k, at], load(sides, SIDES * j)))
                store(sides, SIDES * j, fma(x3, U[k + 3, at], fma(x2, U[k + 2, at], b)))


@internal()
def extend(U: Array, members: Array, n: int, K: Array, constant: float, rows: Array) -> int:
    """Add these rows, but for any that would make A indefinite. Returns the number of slots."""
    ridge, sides = 1e-15 * (10 + n + len(rows)), np.zeros((n + len(rows), SIDES))
    for first in range(0, len(rows), SIDES):
        count = min(SIDES, len(rows) - first)
        for s in range(count):
            for k in range(n):
                sides[k, s] = K[rows[first + s], unsigned(members[k])] + constant
        solve_transposed(U, n, sides)
        for s in range(count):
            row, products = rows[first + s], splat(U, 0)
            for k in range(n):
                products = fma(load(sides, SIDES * k), sides[k, s], products)
                U[k, n] = sides[k, s]
            store(sides, SIDES * n, products)
            pivot = (K[row, row] + constant) * (1 + ridge) - sides[n, s]
            if pivot > 0:
                U[n, n], members[n] = np.sqrt(pivot), row
                for b in range(SIDES):
                    value = K[row, rows[first + b]] + constant - sides[n, b] if s < b < count else 0
                    sides[n, b] = value / U[n, n]
                n += 1
    return n


@internal(fastmath=REORDER)
def remove(U: Array, n: int, y: Array, z: Array, slot: int) -> None:
    """Make the slot a gap, by rotating it into the slots below. The solutions y and z follow."""
    x = U[slot]
    for k in range(slot + 1, n):
        u = U[k]
        if u[k]:
            radius = np.sqrt(u[k] * u[k] + x[k] * x[k])
            c, s = u[k] / radius, x[k] / radius
            for j in range(unsigned(k), unsigned(n)):
                u[j], x[j] = c * u[j] + s * x[j], c * x[j] - s * u[j]
            y[k], y[slot] = c * y[k] + s * y[slot], c * y[slot] - s * y[k]
            z[k], z[slot] = c * z[k] + s * z[slot], c * z[slot] - s * z[k]
    x[slot] = y[slot] = z[slot] = 0


@internal()
def close_gaps(U: Array, members: Array, n: int) -> int:
    kept, count = np.empty(n, np.int64), 0
    for k in range(n):
        kept[count] = k
        count += U[k, k] != 0
    for k in range(count if count < n else 0):
        source, members[k] = unsigned(kept[k]), members[kept[k]]
        for j in range(unsigned(k), unsigned(count)):
            U[k, j] = U[source, unsigned(kept[j])]
    return count
