"""Sequential minimal optimisation on one block of the kernel matrix.

Each step raises the coefficient with the steepest gradient, and lowers the one for which that
gains most: (g_i - g_j)^2 / (K_ii + K_jj - 2 K_ij).
"""

import numpy as np

from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array
from svmlab.svm.compute.simd import fma, if_greater, lanes, largest, load, maximum, splat, store
from svmlab.svm.solvers.steps.working_set import COEF, GRADIENT, LOWER, UPPER


@compiled()
def optimise(
    K: Array, state: Array, chosen: Array, target: float, most_steps: int
) -> tuple[Array, Array, int, float, float, Array]:
    """Move the chosen rows' coefficients until their violation is within `target`.

    Returns the rows that moved, by how much, the number of steps, the objective's gain, the sum
    of the squared changes, and the steps, gain and violation at a few points on the way.
    """
    count, width, step = len(chosen), K.shape[1], lanes(K)
    coef, lower, upper = np.empty(count), np.empty(count), np.empty(count)
    # In K's precision. A row that cannot rise, or fall, has an infinite `ceiling`, or `floor`.
    gradient, diagonal = np.empty(width, K.dtype), np.empty(width, K.dtype)
    ceiling, floor = np.empty(width, K.dtype), np.empty(width, K.dtype)
    number = np.empty(width, K.dtype)
    origin, scale = state[GRADIENT, chosen[0]], 1e-30
    for k in range(width):
        ceiling[k] = floor[k] = np.inf
        gradient[k], diagonal[k], number[k] = 0, 0, k
    for k in range(count):
        row = chosen[k]
        coef[k], lower[k], upper[k] = state[COEF, row], state[LOWER, row], state[UPPER, row]
        gradient[k], diagonal[k] = state[GRADIENT, row] - origin, K[k, k]
        ceiling[k] = 0 if coef[k] < upper[k] else np.inf
        floor[k] = 0 if coef[k] > lower[k] else np.inf
        scale = max(scale, abs(K[k, k]))
    flattest = scale * (1e-12 if K.itemsize == 4 else 1e-24)  # stands in for no curvature

    i, j, move, steps, gain = 0, 0, 0.0, 0, 0.0
    trail, n_marks, mark = np.empty((32, 3)), 0, 1
    while steps < most_steps:
        # Apply the last move, and find the steepest row.
        best, where, least = splat(K, -np.inf), splat(K, 0), splat(K, -np.inf)
        for k in range(0, width, step):
            g = fma(load(K, j * width + k) - load(K, i * width + k), move, load(gradient, k))
            store(gradient, k, g)
            rising = g - load(ceiling, k)
            where = if_greater(rising, best, load(number, k), where)
            best = maximum(rising, best)
            least = maximum(0 - g - load(floor, k), least)
        top = largest(best)
        violation = top + largest(least)
        if not violation > target:
            break
        if steps == mark:
            trail[n_marks, 0], trail[n_marks, 1], trail[n_marks, 2] = steps, gain, violation
            n_marks, mark = n_marks + 1, 2 * mark
        i = int(largest(if_greater(top, best, 0, where)))

        best, where = splat(K, 0), splat(K, i)
        for k in range(0, width, step):
            slope = maximum(top - load(gradient, k) - load(floor, k), 0)
            curvature = fma(load(K, i * width + k), -2, load(diagonal, k) + diagonal[i])
            score = slope * slope / maximum(curvature, flattest)
            where = if_greater(score, best, load(number, k), where)
            best = maximum(score, best)
        j = int(largest(if_greater(largest(best), best, 0, where)))

        drop = np.float64(top - gradient[j])
        bend = max(np.float64(diagonal[i]) + diagonal[j] - 2 * K[i, j], flattest)
        room_i, room_j = upper[i] - coef[i], coef[j] - lower[j]
        move = min(drop / bend, room_i, room_j)
        # What is within rounding of a bound goes onto it.
        reach = move + min(1e-13 * (move + abs(coef[i]) + abs(coef[j])), 1e-6 * move)
        raised = upper[i] if room_i <= reach else coef[i] + move
        lowered = lower[j] if room_j <= reach else coef[j] - move
        if raised == coef[i] and lowered == coef[j]:
            break
        coef[i], coef[j] = raised, lowered
        ceiling[i], floor[i] = 0 if raised < upper[i] else np.inf, 0
        ceiling[j], floor[j] = 0, 0 if lowered > lower[j] else np.inf
        gain += move * (drop - move * bend / 2)
        steps += 1

    moved, change, n_moved = np.empty(count, np.int64), np.empty(count), 0
    squares = 0.0
    for k in range(count):
        moved[n_moved], change[n_moved] = chosen[k], coef[k] - state[COEF, chosen[k]]
        state[COEF, chosen[k]] = coef[k]
        squares += change[n_moved] ** 2
        n_moved += change[n_moved] != 0
    return moved[:n_moved], change[:n_moved], steps, gain, squares, trail[:n_marks]
