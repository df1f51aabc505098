"""The training rows' kernel matrix K, of which only the parts that are asked for ever exist."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np
from scipy import sparse

from svmlab.svm import products
from svmlab.svm.cache import RowCache, stored_block, stored_sums
from svmlab.svm.compute.rows import (
    NO_CENTRE,
    Array,
    Matrix,
    as_rows,
    combine,
    project,
    squared_norms,
)
from svmlab.svm.compute.tiles import Side
from svmlab.svm.kernels import Kernel
from svmlab.svm.threads import Team

_WORTH_CACHING = 4  # cycles a value; cheaper ones are computed faster than they are fetched


class Gram(ABC):
    """What solvers know of the data. Rows are given as arrays of row numbers."""

    size: Array  # and `spread`: see `products.magnitudes`
    spread: Array
    cost: float  # cycles for one float32 value
    definite: bool | None = None  # positive semidefinite; None if unknown
    float32_margin: float | None = None  # None where float32 is not on offer
    team: Team
    memory: float  # bytes that this gram may spend
    _cache: RowCache

    def using(self, team: Team, memory: float) -> Self:
        """The same matrix, with threads and a cache of its own."""
        gram = copy(self)
        gram.team, gram.memory, gram._cache = team, memory, RowCache(len(self.size), memory)
        return gram

    @abstractmethod
    def fill(self, rows: Array, columns: Array, block: Array, targets: Array) -> None:
        """Set `block[targets] = K[columns, rows]`."""

    @abstractmethod
    def _sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array: ...

    def focus(self, rows: Array, dtype: type) -> None:
        """Say which rows the coming calls are about, so that their values can be kept."""
        if self.cost * (2.5 if dtype is np.float64 else 1) >= _WORTH_CACHING:
            self._cache.focus(rows, dtype)

    def block(self, rows: Array, dtype: type) -> Array:
        """K[rows, rows], padded on the right with finite values."""
        block = products.empty_block(len(rows), len(rows), dtype)
        if self._cache.fetch(rows, rows, dtype, self.fill):
            self._cache.copy_block(rows, block)
        else:
            self.fill(rows, rows, block, np.arange(len(rows)))
        block[:, len(rows) :] = 0
        return block

    def sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        """K[rows, columns] @ weights. The cache does not change a bit of it."""
        if self._cache.holds(rows, columns, dtype):
            return self._cache.sums(rows, columns, weights)
        return self._sums(rows, columns, weights, dtype)

    def sums_cost(self, n_rows: int, n_columns: int) -> float:
        return n_rows * n_columns * self.cost


class KernelGram(Gram):
    """One of our kernels, on dense or sparse rows."""

    def __init__(self, kernel: Kernel, X: Matrix, centred: bool) -> None:
        self.kernel, self.X = kernel, X
        n_rows = X.shape[0]
        centre = np.add.reduce(X) / n_rows if centred and not sparse.issparse(X) else NO_CENTRE
        self.data = as_rows(X, centre)
        self.squares = squared_norms(self.data, n_rows)
        self.size, self.spread = products.magnitudes(kernel, self.squares)
        self.cost = products.value_cost(self.data, n_rows)
        self.definite = kernel.definite
        if products.suits_float32(self.spread):
            self.float32_margin = products.float32_margin(self.data)

    def _products(self, rows: Array, columns: Array, dtype: type, **outputs: object) -> Array:
        X, Z = Side(self.data, self.squares, rows), Side(self.data, self.squares, columns)
        gathered = products.gather(self.kernel, Z, dtype)
        return products.products(self.kernel, X, Z, gathered, self.team, self.cost, **outputs)  # type: ignore[arg-type]

    def fill(self, rows: Array, columns: Array, block: Array, targets: Array) -> None:
        self._products(rows, columns, block.dtype.type, block=block, targets=targets)

    def _sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        one_row = weights, np.arange(len(weights)), np.array([0, len(weights)])
        return self._products(rows, columns, dtype, weights=one_row)[0]


class LinearGram(KernelGram):
    """The linear kernel, whose sums go through w = X'weights.

    Blocks are those of the centred rows, and sums those of the rows as given. For weights that add
    up to zero the two differ by a constant, which the intercept absorbs.
    """

    def __init__(self, X: Matrix) -> None:
        super().__init__(Kernel.named("linear", 1, 0, 1), X, centred=True)

    def focus(self, rows: Array, dtype: type) -> None:
        """Nothing is worth keeping."""

    def _sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        return project(self.data, rows, combine(self.data, columns, weights)[None])[0]

    def sums_cost(self, n_rows: int, n_columns: int) -> float:
        return (n_rows + n_columns) * self.cost * 12


class GivenGram(Gram):
    """A kernel that the user computes: `values(columns, rows)` is K[columns, rows]."""

    cost = 10.0

    def __init__(self, values: Callable[[Array, Array], Array], diagonal: Array) -> None:
        self._values = values
        self.size = self.spread = np.sqrt(np.maximum(abs(diagonal), 1e-12 * abs(diagonal).max()))

    def focus(self, rows: Array, dtype: type) -> None:
        """The user's function may round differently from call to call, so nothing is kept."""

    def fill(self, rows: Array, columns: Array, block: Array, targets: Array) -> None:
        for part in batches(len(columns), len(rows)):
            self.team.check()
            block[targets[part], : len(rows)] = self._values(columns[part], rows)

    def _sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        total = np.zeros(len(rows))
        for part in batches(len(columns), len(rows)):
            self.team.check()
            total += np.einsum("j,ji->i", weights[part], self._values(columns[part], rows))
        return total


class StoredGram(GivenGram):
    """A matrix that the user has computed."""

    cost = 1.0

    def __init__(self, K: Array) -> None:
        super().__init__(lambda columns, rows: stored_block(K, columns, rows), K.diagonal())
        self._K = K

    def _sums(self, rows: Array, columns: Array, weights: Array, dtype: type) -> Array:
        return stored_sums(self._K, columns, rows, weights)


def batches(count: int, width: int) -> list[slice]:
    """Slices of `count` rows of `width` values, each of about 32 MB."""
    step = max(1, 2**22 // max(width, 1))
    return [slice(first, first + step) for first in range(0, count, step)]
