"""The training rows' kernel matrix K, of which only the parts that are asked for ever exist."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Any, Self

import numpy as np
from scipy import sparse

from svmlab.svm import products
from svmlab.svm.compute import stored
from svmlab.svm.compute.packing import Side
from svmlab.svm.compute.rows import (
    NO_CENTRE,
    Array,
    Matrix,
    as_rows,
    combine,
    project,
    squared_norms,
)
from svmlab.svm.kernels import Kernel
from svmlab.svm.threads import Team

COSTLY = 3.5  # cycles a value; cheaper ones are computed about as fast as they are fetched


class Gram(ABC):
    """What solvers know of the data. Rows are given as arrays of row numbers."""

    size: Array  # and `spread`: see `products.magnitudes`
    spread: Array
    cost: float  # cycles for one float32 value
    definite: bool | None = None  # positive semidefinite; None if unknown
    float32_margin: float | None = None  # None where float32 is not on offer
    worth_storing = False
    holds_float64 = False  # then sums are no quicker in float32
    team: Team
    memory: float  # the bytes that a solver may spend on stored values

    def _measure(self, size: Array, spread: Array) -> None:
        self.size, self.spread = size, spread
        self.largest, self.typical_spread = size.max(), spread.sum() / len(spread)

    def using(self, team: Team, memory: float) -> Self:
        gram = copy(self)
        gram.team, gram.memory = team, memory
        return gram

    def room(self, dtype: type) -> int:
        """Among how many rows it can pay to store the values."""
        return (
            int((self.memory / np.dtype(dtype).itemsize) ** 0.5 - 16) if self.worth_storing else 0
        )

    def block(self, rows: Array, dtype: type) -> Array:
        """K[rows, rows], padded on the right with zeros."""
        block = products.empty_block(len(rows), dtype)
        self._fill(rows, block)
        block[:, len(rows) :] = 0
        return block

    @abstractmethod
    def _fill(self, rows: Array, block: Array) -> None: ...

    @abstractmethod
    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        """K[rows, columns] @ weights. One array as both rows and columns may halve the work."""

    def several_sums(self, rows: Array, columns: Array, weights: products.Weights) -> Array:
        """`weights @ K[columns, rows]` in float64."""
        values, columns, starts = weights[0], columns[weights[1]], weights[2]
        parts = map(slice, starts, starts[1:])
        return np.array(
            [self.sums(rows, columns[part], values[part], np.float64) for part in parts]
        )

    def shifts(self) -> Array:
        """By how much `sums` exceed those of `block`, for each unit of a row's weight."""
        return np.zeros(len(self.size))

    def sums_cost(self, n_rows: int, n_columns: int) -> float:
        return n_rows * n_columns * self.cost


class KernelGram(Gram):
    """One of our kernels, on dense or sparse rows."""

    def __init__(self, kernel: Kernel, X: Matrix, centred: bool) -> None:
        self.kernel, self.X = kernel, X
        n_rows = X.shape[0]
        centre = np.einsum("ij->j", X) / n_rows if centred and not sparse.issparse(X) else NO_CENTRE
        self.data = as_rows(X, centre)
        self.squares = squared_norms(self.data, n_rows)
        self._measure(*products.magnitudes(kernel, self.squares))
        self.cost = products.value_cost(self.data, n_rows)
        self.definite, self.worth_storing = kernel.definite, self.cost > COSTLY
        if products.suits_float32(self.spread):
            self.float32_margin = products.float32_margin(self.data)

    def _products(self, rows: Array, columns: Array, dtype: type, **outputs: Any) -> Array:
        X, Z = Side(self.data, self.squares, rows), Side(self.data, self.squares, columns)
        gathered = products.gather(self.kernel, Z, dtype)
        return products.products(self.kernel, X, Z, gathered, self.team, self.cost, **outputs)

    def _fill(self, rows: Array, block: Array) -> None:
        self._products(rows, rows, block.dtype.type, block=block, half=self.cost > COSTLY)

    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        one_row = weights, np.arange(len(weights)), np.array([0, len(weights)])
        return self._products(rows, columns, dtype, weights=one_row, half=rows is columns)[0]

    def several_sums(self, rows: Array, columns: Array, weights: products.Weights) -> Array:
        return self._products(rows, columns, np.float64, weights=weights)


class LinearGram(KernelGram):
    """The linear kernel, whose sums go through w = X'weights.

    Blocks are those of the centred rows, and sums those of the rows as given. For weights that add
    up to zero the two differ by a constant, which the intercept absorbs.
    """

    def __init__(self, X: Matrix) -> None:
        super().__init__(Kernel.named("linear", 1, 0, 1), X, centred=True)
        self.worth_storing = False

    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        return project(self.data, rows, combine(self.data, columns, weights)[None])[0]

    several_sums = Gram.several_sums

    def shifts(self) -> Array:
        if self.data.is_sparse:
            return super().shifts()
        return np.einsum("ij,j->i", self.X - self.data.centre, self.data.centre)

    def sums_cost(self, n_rows: int, n_columns: int) -> float:
        return (n_rows + n_columns) * self.cost * 12


class CallableGram(Gram):
    """A kernel that the user's function computes: `values(columns, rows)` is K[columns, rows]."""

    cost = 10.0

    def __init__(self, values: Callable[[Array, Array], Array], diagonal: Array) -> None:
        self._values = values
        self._measure(*[_sizes(diagonal)] * 2)

    def _fill(self, rows: Array, block: Array) -> None:
        for part in batches(len(rows), len(rows)):
            self.team.check()
            block[part, : len(rows)] = self._values(rows[part], rows)

    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        total = np.zeros(len(rows))
        for part in batches(len(columns), len(rows)):
            self.team.check()
            total += np.einsum("j,ji->i", weights[part], self._values(columns[part], rows))
        return total


class PrecomputedGram(Gram):
    """A whole matrix in float64: the user's, or that of `source`."""

    cost = 1.0

    def __init__(self, K: Array, source: Gram | None = None) -> None:
        self._K = K
        if source is None:
            self._measure(*[_sizes(K.diagonal())] * 2)
        else:
            self._measure(source.size, source.spread)
            self.definite = source.definite

    def _fill(self, rows: Array, block: Array) -> None:
        stored.copy_block(self._K, rows, rows, block)

    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        return stored.weighted_sums(self._K, columns, rows, weights)


class StoredGram(Gram):
    """`source`, with its values among some of the rows stored, and read where that is quicker."""

    def __init__(self, source: Gram, rows: Array, dtype: type) -> None:
        self._source, self._K = source, source.block(rows, dtype)
        self._place = np.full(len(source.size), -1)
        self._place[rows] = np.arange(len(rows))
        self._measure(source.size, source.spread)
        self.cost, self.definite = source.cost, source.definite
        self.float32_margin, self.team = source.float32_margin, source.team
        self.memory = source.memory - self._K.nbytes
        self.holds_float64 = dtype is np.float64

    def using(self, team: Team, memory: float) -> Self:
        gram = super().using(team, memory)
        gram._source = self._source.using(team, memory)
        return gram

    def _reading_wins(self, dtype: Any, n_values: int, computed: float, copying: int = 0) -> bool:
        """For `n_values` of each stored row: `copying` cycles each, or to compute this share."""
        size = np.dtype(dtype).itemsize
        fetching = min(self._K.strides[0], 64 * n_values) / 10  # lines of 64 bytes, 10 a cycle
        computing = computed * n_values * self.cost * (1 if size == 4 else 2.5)
        return size <= self._K.itemsize and fetching + copying * n_values < computing

    def _fill(self, rows: Array, block: Array) -> None:
        places = self._place[rows]
        if not self._reading_wins(block.dtype, len(rows), 0.5, copying=2) or places.min() < 0:
            return self._source._fill(rows, block)
        return stored.copy_block(self._K, places, places, block)

    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        if not self._reading_wins(dtype, len(rows), 1):
            return self._source.sums(rows, columns, weights, dtype)
        across, down = self._place[rows], self._place[columns]
        inside, known = across >= 0, down >= 0
        total = np.empty(len(rows))
        total[inside] = stored.weighted_sums(self._K, down[known], across[inside], weights[known])
        if not known.all():
            total[inside] += self._source.sums(
                rows[inside], columns[~known], weights[~known], dtype
            )
        if not inside.all():
            total[~inside] = self._source.sums(rows[~inside], columns, weights, dtype)
        return total


def _sizes(diagonal: Array) -> Array:
    return np.sqrt(np.maximum(abs(diagonal), 1e-12 * abs(diagonal).max()))


def batches(count: int, width: int) -> list[slice]:
    """Slices of `count` rows of `width` values, each of about 32 MB."""
    step = max(1, 2**22 // max(width, 1))
    return [slice(first, first + step) for first in range(0, count, step)]
