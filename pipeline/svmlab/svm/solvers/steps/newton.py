"""Newton's method on the free coefficients, for problems on which pairs of rows only crawl."""

import numpy as np

from svmlab.svm.compute.compiling import REORDER, compiled, internal
from svmlab.svm.compute.rows import Array, unsigned
from svmlab.svm.threads import serial_blas


def cost(n_free: int) -> float:
    """Cycles for a step, beyond those for kernel values."""
    return 4e5 + 30 * n_free**2 + n_free**3 / 20


def improve(
    K: Array, coef: Array, gradient: Array, lower: Array, upper: Array
) -> tuple[Array, float]:
    """Better coefficients with the same sum, and the objective's gain; 0 if none were found."""
    # Adding a constant changes nothing while the sum is fixed, and can make K definite. The ridge
    # turns a direction without curvature into a long step, which a bound then ends.
    A = K + np.median(K.diagonal())
    diagonal = A.diagonal().copy()
    with serial_blas():
        for ridge in 1e-15, 1e-12:
            np.fill_diagonal(A, diagonal * (1 + ridge * (10 + len(A))))
            try:
                U = np.linalg.cholesky(A, upper=True)
            except np.linalg.LinAlgError:
                continue
            gradient = gradient - gradient.mean()
            better = _walk(U, coef.copy(), gradient.copy(), lower, upper, 2 * 10**9 // A.size)
            change = better - coef
            gain = change @ (gradient - K @ change / 2)
            if gain > 0:
                return better, gain
    return coef, 0.0


@compiled(fastmath=REORDER)
def _walk(U: Array, coef: Array, y: Array, lower: Array, upper: Array, most_bounds: int) -> Array:
    """Head for the optimum; at each bound on the way, fix that row and head for the new one.

    With A = U'U, the direction is A^-1 (g - b 1), for the b that keeps the sum. The vectors
    y = U'^-1 g and ones = U'^-1 1 are kept up to date along with U.
    """
    n = len(coef)
    ones, direction, free = np.zeros(n), np.zeros(n), np.zeros(n)
    for k in range(n):
        ones[k] = free[k] = 1
    for k in range(n):
        y[k], ones[k] = y[k] / U[k, k], ones[k] / U[k, k]
        y_k, ones_k = y[k], ones[k]
        for j in range(unsigned(k + 1), unsigned(n)):
            y[j] -= y_k * U[k, j]
            ones[j] -= ones_k * U[k, j]

    for n_free in range(n, max(1, n - most_bounds), -1):
        along, length = 0.0, 0.0
        for k in range(n):
            along, length = along + y[k] * ones[k], length + ones[k] * ones[k]
        total = 0.0
        for k in range(n - 1, -1, -1):
            if free[k]:
                y[k] -= along / length * ones[k]
                rest = y[k]
                for j in range(unsigned(k + 1), unsigned(n)):
                    rest -= U[k, j] * direction[j]
                direction[k] = rest / U[k, k]
                total += direction[k]

        step, blocked = 1.0, n
        for k in range(n):
            direction[k] -= free[k] * total / n_free  # what rounding left of the sum
            room = (upper[k] if direction[k] > 0 else lower[k]) - coef[k]
            if direction[k] != 0 and room / direction[k] < step:
                step, blocked = room / direction[k], k
        for k in range(n):
            limit, move = upper[k] if direction[k] > 0 else lower[k], step * direction[k]
            reached = k == blocked or abs(limit - coef[k]) < abs(move) * (1 + 1e-12)
            coef[k] = limit if reached else coef[k] + move
            y[k] *= 1 - step
        if blocked == n:
            break
        _remove(U, y, ones, free, blocked)
        direction[blocked] = 0
    return coef


@internal(fastmath=REORDER)
def _remove(U: Array, y: Array, ones: Array, free: Array, row: int) -> None:
    """Take a row out of the factorisation, by rotating it into the free rows below."""
    n, x = len(y), U[row]
    for k in range(row + 1, n):
        if free[k]:
            u = U[k]
            radius = np.sqrt(u[k] * u[k] + x[k] * x[k])
            c, s = u[k] / radius, x[k] / radius
            for j in range(unsigned(k), unsigned(n)):
                u[j], x[j] = c * u[j] + s * x[j], c * x[j] - s * u[j]
            y[k], y[row] = c * y[k] + s * y[row], c * y[row] - s * y[k]
            ones[k], ones[row] = c * ones[k] + s * ones[row], c * ones[row] - s * ones[k]
    y[row] = ones[row] = free[row] = 0
