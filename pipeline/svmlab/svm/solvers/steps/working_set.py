"""Choosing the rows to work on, and the rows to set aside.

`state` has a column for each active row, and these rows.
"""

import numpy as np

from svmlab.svm.compute.compiling import compiled, internal
from svmlab.svm.compute.rows import Array

COEF, GRADIENT, LOWER, UPPER = range(4)


@compiled()
def survey(state: Array, reach: float) -> tuple[float, int, Array]:
    """The KKT violation, the number of free rows, and the rows that may still move.

    Left out are rows at a bound whose gradient points outwards, by `reach` violations or more.
    """
    coef, gradient, lower, upper = state[COEF], state[GRADIENT], state[LOWER], state[UPPER]
    top, bottom, n_free = -np.inf, np.inf, 0
    for i in range(len(coef)):
        rises, falls = coef[i] < upper[i], coef[i] > lower[i]
        top = max(top, gradient[i] if rises else -np.inf)
        bottom = min(bottom, gradient[i] if falls else np.inf)
        n_free += rises & falls
    middle, width = (top + bottom) / 2, reach * (top - bottom)
    live, count = np.empty(len(coef), np.int64), 0
    for i in range(len(coef)):
        live[count] = i
        count += ((coef[i] < upper[i]) & (gradient[i] >= middle - width)) | (
            (coef[i] > lower[i]) & (gradient[i] <= middle + width)
        )
    return top - bottom, n_free, live[:count]


@internal()
def _mark_steepest(state: Array, direction: float, count: int, ages: Array) -> None:
    """Give age 1 to the `count` unchosen rows that gain most by moving in this direction."""
    coef, gradient, limit = state[COEF], state[GRADIENT], state[UPPER if direction > 0 else LOWER]
    keys, rows = np.empty(count), np.empty(count, np.int64)  # a heap, the least key first
    for k in range(count):
        keys[k], rows[k] = -np.inf, -1
    for i in range(len(coef)):
        key = direction * gradient[i] if (coef[i] != limit[i]) & (ages[i] == 0) else -np.inf
        if key > keys[0]:
            parent, child = 0, 1
            while child < count:
                child += child + 1 < count and keys[child + 1] < keys[child]
                if keys[child] >= key:
                    break
                keys[parent], rows[parent] = keys[child], rows[child]
                parent, child = child, 2 * child + 1
            keys[parent], rows[parent] = key, i
    for i in rows:
        if i >= 0:
            ages[i] = 1


@compiled()
def choose(state: Array, ages: Array, size: int, kept: int) -> Array:
    """The next working set: free rows of the last one, newest first, then the steepest rows.

    Without the former the method zigzags. `ages` counts the rounds that a row has been in the set.
    """
    coef, lower, upper = state[COEF], state[LOWER], state[UPPER]
    last, n_last = np.empty(len(coef), np.int64), 0
    for i in range(len(coef)):
        if ages[i] > 0:
            if lower[i] < coef[i] < upper[i]:
                last[n_last] = i
                n_last += 1
            ages[i] = -min(ages[i], 3) if lower[i] < coef[i] < upper[i] else 0
    count = 0
    for age in range(1, 4):
        for i in last[:n_last]:
            if ages[i] == -age:
                ages[i] = age + 1 if count < kept else 0
                count += count < kept
    _mark_steepest(state, 1.0, (size - count) // 2, ages)
    _mark_steepest(state, -1.0, (size - count) // 2, ages)
    count = 0
    for i in range(len(coef)):
        last[count] = i
        count += ages[i] > 0
    return last[:count]
