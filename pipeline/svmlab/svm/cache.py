"""A cache of kernel rows, for data on which a value costs more to compute than to fetch."""

from collections.abc import Callable

import numpy as np

from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array, unsigned
from svmlab.svm.compute.tiles import CHUNK

_FEWEST_SLOTS = 1024


class RowCache:
    """K[j, rows in focus] for the most recently used j, each in a slot of one matrix."""

    def __init__(self, n_rows: int, memory: float) -> None:
        self._n_rows, self._memory = n_rows, memory
        self._dtype: type | None = None
        self._buffer = np.empty(0, np.uint8)

    def focus(self, rows: Array, dtype: type) -> None:
        """Keep what is there if it covers these rows and is not crowded; else start afresh."""
        if self._covers(rows, dtype) and (self._spare() or 2 * len(rows) > len(self._rows)):
            return
        width = -(-len(rows) // 16) * 16
        row_bytes = width * np.dtype(dtype).itemsize
        n_slots = min(len(rows), int(self._memory // row_bytes))
        if n_slots < min(len(rows), max(_FEWEST_SLOTS, len(rows) // 16)):
            self._dtype = None
            return
        if len(self._buffer) < n_slots * row_bytes:
            self._values = self._buffer = np.empty(0, np.uint8)  # free the old one first
            self._buffer = np.empty(n_slots * row_bytes, np.uint8)
        self._values = self._buffer[: n_slots * row_bytes].view(dtype).reshape(n_slots, width)
        self._dtype, self._rows, self._clock = dtype, rows, 0
        self._place = np.full(self._n_rows, -1)  # a row's column in `_values`
        self._place[rows] = np.arange(len(rows))
        self._slot = np.full(self._n_rows, -1)
        self._owner = np.full(n_slots, -1)
        self._last_use = np.arange(-n_slots, 0)  # so that slots are first used in order

    def _covers(self, rows: Array, dtype: type) -> bool:
        return dtype is self._dtype and self._place[rows].min(initial=0) >= 0

    def _spare(self) -> bool:
        return bool((self._owner < 0).any()) or len(self._owner) == len(self._rows)

    def holds(self, rows: Array, columns: Array, dtype: type) -> bool:
        return self._covers(rows, dtype) and self._slot[columns].min(initial=0) >= 0

    def fetch(
        self,
        rows: Array,
        columns: Array,
        dtype: type,
        fill: Callable[[Array, Array, Array, Array], None],
    ) -> bool:
        """Bring K[columns, rows] into the cache, if it belongs there."""
        if not self._covers(rows, dtype) or len(columns) > len(self._owner):
            return False
        self._clock += 1
        slots = self._slot[columns]
        self._last_use[slots[slots >= 0]] = self._clock
        missing = columns[slots < 0]
        if len(missing):
            free = np.argpartition(self._last_use, len(missing) - 1)[: len(missing)]
            evicted = self._owner[free]
            self._slot[evicted[evicted >= 0]] = -1
            fill(self._rows, missing, self._values, free)
            self._owner[free], self._slot[missing], self._last_use[free] = (
                missing,
                free,
                self._clock,
            )
        return True

    def copy_block(self, rows: Array, block: Array) -> None:
        _copy(self._values, self._slot[rows], self._place[rows], block)

    def sums(self, rows: Array, columns: Array, weights: Array) -> Array:
        narrow = weights.astype(self._dtype)
        return stored_sums(self._values, self._slot[columns], self._place[rows], narrow)


def stored_block(values: Array, slots: Array, places: Array) -> Array:
    """values[slots][:, places]"""
    block = np.empty((len(slots), len(places)), values.dtype)
    _copy(values, slots, places, block)
    return block


@compiled()
def _copy(values: Array, slots: Array, places: Array, block: Array) -> None:
    for j in range(len(slots)):
        slot = unsigned(slots[j])
        for i in range(len(places)):
            block[j, i] = values[slot, unsigned(places[i])]


@compiled(fastmath={"contract"})
def stored_sums(values: Array, slots: Array, places: Array, weights: Array) -> Array:
    """weights @ values[slots][:, places], rounded just as `tiles.evaluate` rounds it."""
    total = np.zeros(len(places))
    partial = np.zeros(values.shape[1], values.dtype)
    most = 8 * len(places) > len(partial)  # then whole rows in vectors beat picking values
    for j in range(len(slots)):
        slot, weight = unsigned(slots[j]), weights[j]
        if most:
            for i in range(len(partial)):
                partial[i] += values[slot, i] * weight
        else:
            for place in places:
                partial[unsigned(place)] += values[slot, unsigned(place)] * weight
        if (j + 1) % CHUNK == 0 or j + 1 == len(slots):
            for i in range(len(places)):
                total[i] += partial[unsigned(places[i])]
                partial[unsigned(places[i])] = 0
    return total
