"""An active-set method on one block of K, for problems on which pairs of rows only crawl.

Newton's method takes the free coefficients to their optimum, and fixes each one that meets a bound
on the way. Then the fixed rows with the steepest gradients are freed, and it starts again.
"""

import numpy as np

from svmlab.svm.compute.compiling import REORDER, compiled, internal
from svmlab.svm.compute.rows import Array, unsigned
from svmlab.svm.solvers.steps import cholesky
from svmlab.svm.solvers.steps.working_set import COEF, GRADIENT, LOWER, UPPER

_BETWEEN_CHECKS = 2e9  # cycles


@compiled(fastmath=REORDER)
def improve(K: Array, state: Array, tol: float) -> tuple[float, float]:
    """Move the state's coefficients towards a violation of `tol`. Returns the gain and the work."""
    coef, gradient, count = state[COEF], state[GRADIENT], len(K)
    U, before, pull = np.empty((count, count)), np.empty(count), np.empty(count)
    members, entering = np.empty(count, np.int64), np.empty(count, np.int64)
    n, n_entering, logarithms, n_positive = np.int64(0), np.int64(0), 0.0, 0
    for i in range(count):
        entering[n_entering] = i
        n_entering += state[LOWER, i] < coef[i] < state[UPPER, i]
        if K[i, i] > 0:
            logarithms, n_positive = logarithms + np.log(K[i, i]), n_positive + 1
    constant = np.exp(logarithms / max(n_positive, 1))  # typical, even beside a few huge rows
    # The free rows' gradients are level at their optimum.
    gain, work, last_rise, level = 0.0, 0.0, 0.0, gradient[entering[0]]
    while n_entering and work < _BETWEEN_CHECKS:
        n = cholesky.extend(U, members, n, K, constant, entering[:n_entering])
        for i in range(count):
            before[i], pull[i] = coef[i], 0
        n_fixed = _walk(U, members, n, state, level)
        work += n * (count / 4 + (n_entering / 40 + n_fixed / 3 + 1) * (n + 100))

        rise = 0.0
        for i in members[:n]:
            change = coef[i] - before[i]
            for j in range(count):
                pull[j] += change * K[i, j]
        for i in members[:n]:
            rise += (coef[i] - before[i]) * (gradient[i] - level - pull[i] / 2)
        # Rounding has the upper hand. With all rows on bounds, one idle turn may move the level.
        if not (rise > 0 or (rise == 0 and last_rise > 0)):
            for i in range(count):
                coef[i] = before[i]
            break
        gain, last_rise = gain + rise, rise
        for j in range(count):
            gradient[j] -= pull[j]
        n = cholesky.close_gaps(U, members, n)
        level = gradient[members[0]]
        n_entering = _steepest_fixed(state, members[:n], level, tol / 2, entering[: 4 + n // 16])
    return gain, work


@internal(fastmath=REORDER)
def _walk(U: Array, members: Array, n: int, state: Array, level: float) -> int:
    """Head for the optimum; at each bound on the way, fix that row and head for the new one.

    The direction is A^-1 (g - b 1), for the b that keeps the sum. The vectors y = U'^-1 g and
    ones = U'^-1 1 are kept up to date along with U. Returns how many rows were fixed.
    """
    sides, coef = np.zeros((n, cholesky.SIDES)), state[COEF]
    for k in range(n):
        sides[k, 0], sides[k, 1] = state[GRADIENT, members[k]] - level, 1
    cholesky.solve_transposed(U, n, sides)
    y, ones, direction = np.empty(n), np.empty(n), np.empty(n)
    for k in range(n):
        y[k], ones[k] = sides[k, 0], sides[k, 1]

    n_free = n
    while n_free > 1 and (n - n_free) * n * n < _BETWEEN_CHECKS:
        along, length = 0.0, 0.0
        for k in range(n):
            along, length = along + y[k] * ones[k], length + ones[k] * ones[k]
        total = 0.0
        for k in range(n - 1, -1, -1):
            if U[k, k]:
                y[k] -= along / length * ones[k]
                rest = y[k]
                for j in range(unsigned(k + 1), unsigned(n)):
                    rest -= U[k, j] * direction[j]
                direction[k] = rest / U[k, k]
                total += direction[k]

        step, blocked = 1.0, n
        for k in range(n):
            direction[k] -= total / n_free if U[k, k] else 0  # what rounding left of the sum
            room = state[UPPER if direction[k] > 0 else LOWER, members[k]] - coef[members[k]]
            if direction[k] != 0 and room / direction[k] < step:
                step, blocked = room / direction[k], k
        for k in range(n):
            i, move = members[k], step * direction[k]
            limit = state[UPPER if direction[k] > 0 else LOWER, i]
            reached = k == blocked or abs(limit - coef[i]) < abs(move) * (1 + 1e-12)
            coef[i] = limit if reached else coef[i] + move
            y[k] *= 1 - step
        if blocked == n:
            break
        cholesky.remove(U, n, y, ones, blocked)
        direction[blocked], n_free = 0, n_free - 1
    return n - n_free


@internal()
def _steepest_fixed(state: Array, members: Array, level: float, least: float, out: Array) -> int:
    """Fill `out` with the rows at a bound whose gradients lead inward most, by `least` or more."""
    slopes, is_member, count = np.empty(len(out)), np.zeros(state.shape[1]), 0
    for i in members:  # one may have landed on a bound without being fixed there
        is_member[i] = 1
    for i in range(state.shape[1]):
        slope = 0.0 if is_member[i] else state[GRADIENT, i] - level
        if abs(slope) > least and state[COEF, i] == state[LOWER if slope > 0 else UPPER, i]:
            count = min(count + 1, len(out))
            k = count - 1
            while k and slopes[k - 1] < abs(slope):
                slopes[k], out[k] = slopes[k - 1], out[k - 1]
                k -= 1
            slopes[k], out[k] = abs(slope), i
            if count == len(out):
                least = slopes[count - 1]
    return count
