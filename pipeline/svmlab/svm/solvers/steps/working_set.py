"""Choosing the rows to work on, and the rows to set aside.

`state` has a column for each active row, and the rows named below. A row can rise if its
coefficient is under its upper bound, and fall if it is over its lower one. At the optimum, no row
that can rise has a higher gradient (`top`) than any row that can fall (`bottom`).
"""

import numpy as np

from svmlab.svm.compute.compiling import compiled, internal
from svmlab.svm.compute.rows import Array, unsigned
from svmlab.svm.compute.simd import if_greater, lanes, largest, load, maximum, splat

COEF, GRADIENT, LOWER, UPPER = range(4)
_BINS = 512


@internal(forceinline=True)
def _may_move(state: Array, i: int, top: float, bottom: float) -> bool:
    coef, gradient = state[COEF, i], state[GRADIENT, i]
    rises, falls = coef < state[UPPER, i], coef > state[LOWER, i]
    return (rises & (gradient >= bottom)) | (falls & (gradient <= top))


@compiled(brief=True)
def survey(state: Array) -> tuple[float, float, int, int]:
    """`top`, `bottom`, the number of free rows, and the number in some violating pair."""
    count, step = state.shape[1], lanes(state)
    tops = bottoms = splat(state, -np.inf)
    for k in range(0, count - step + 1, step):
        coef, gradient = load(state, COEF * count + k), load(state, GRADIENT * count + k)
        rising = if_greater(load(state, UPPER * count + k), coef, gradient, -np.inf)
        falling = if_greater(coef, load(state, LOWER * count + k), 0 - gradient, -np.inf)
        tops, bottoms = maximum(rising, tops), maximum(falling, bottoms)
    top, bottom = largest(tops), -largest(bottoms)
    for i in range(count - count % step, count):
        if state[COEF, i] < state[UPPER, i]:
            top = max(top, state[GRADIENT, i])
        if state[COEF, i] > state[LOWER, i]:
            bottom = min(bottom, state[GRADIENT, i])
    n_free = n_live = 0
    for i in range(count):
        n_free += (state[LOWER, i] < state[COEF, i]) & (state[COEF, i] < state[UPPER, i])
        n_live += _may_move(state, i, top, bottom)
    return top, bottom, n_free, n_live


@compiled(brief=True)
def live_rows(state: Array, top: float, bottom: float) -> Array:
    """The rows that are in some violating pair."""
    live, count = np.empty(state.shape[1], np.int64), 0
    for i in range(state.shape[1]):
        live[unsigned(count)] = i
        count += _may_move(state, i, top, bottom)
    return live[:count]


@internal()
def _mark_steepest(
    state: Array, limits: Array, peak: float, scale: float, count: int, ages: Array
) -> None:
    """Give age 1 to the `count` unchosen rows, not at these limits, with gradients nearest `peak`.

    A histogram finds them without sorting. `scale` turns a distance from the peak into a bin.
    """
    n_rows = state.shape[1]
    bins, sizes = np.empty(n_rows, np.uint16), np.zeros(_BINS + 1, np.int64)
    for i in range(n_rows):
        distance = (peak - state[GRADIENT, i]) * scale
        eligible = (
            (state[COEF, i] != limits[i]) & (ages[i] == 0) & (distance >= 0) & (distance < _BINS)
        )
        bins[i] = np.int32(distance if eligible else _BINS)
    candidates, n_candidates = np.empty(n_rows, np.int64), 0
    for i in range(n_rows):
        candidates[unsigned(n_candidates)] = i
        n_candidates += bins[i] < _BINS
    for k in range(n_candidates):
        sizes[bins[unsigned(candidates[k])]] += 1
    last = 0
    while last < _BINS and sizes[last] < count:
        count, last = count - sizes[last], last + 1
    # Of the last bin, rows spread evenly through the data, which may be sorted.
    share, credit = count / max(sizes[last], 1), 0.5
    for k in range(n_candidates):
        row = unsigned(candidates[k])
        if bins[row] <= last:
            credit += share if bins[row] == last else 1.0
            if credit >= 1:
                ages[row], credit = 1, credit - 1


@compiled(brief=True)
def choose(state: Array, top: float, bottom: float, last: Array, ages: Array, size: int) -> Array:
    """The next working set: free rows of the last one, newest first, then the steepest rows.

    Without the former the method zigzags. `ages` counts the rounds that a row has been in the set.
    """
    for i in last:
        ages[i] = -min(ages[i], 3) if state[LOWER, i] < state[COEF, i] < state[UPPER, i] else 0
    count, kept = 0, size * 9 // 16
    for age in range(1, 4):
        for i in last:
            if ages[i] == -age:
                ages[i] = age + 1 if count < kept else 0
                count += count < kept
    scale = _BINS / (1.25 * (top - bottom))
    _mark_steepest(state, state[UPPER], top, scale, (size - count) // 2, ages)
    _mark_steepest(state, state[LOWER], bottom, -scale, (size - count) // 2, ages)
    chosen, count = np.empty(size + 3, np.int64), 0
    for i in range(len(ages)):
        chosen[unsigned(count)] = i
        count += ages[i] > 0
    return chosen[:count]
