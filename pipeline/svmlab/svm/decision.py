"""A fitted model's decision functions, evaluated in bounded memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from svmlab.svm import products
from svmlab.svm.compute.packing import Side
from svmlab.svm.compute.rows import NO_CENTRE, Array, Matrix, as_rows, project, squared_norms
from svmlab.svm.inputs import check_finite, count_rows
from svmlab.svm.kernels import Kernel
from svmlab.svm.products import Weights
from svmlab.svm.sparsity import Form
from svmlab.svm.threads import Team

Estimate = tuple[Array, Array, Array]  # sums; and their error, as a problem's and a row's factor


def as_csr(weights: Weights, n_support: int) -> Any:
    return sparse.csr_array(weights, shape=(len(weights[2]) - 1, n_support))


class Expansion(ABC):
    """For each binary problem, the sum over support vectors z of weight * K(x, z)."""

    row_values: int  # how many values it holds at once for each row of X

    def __init__(self, vectors: Any, weights: Weights) -> None:
        self.vectors, self.weights = vectors, weights

    @cached_property
    def _form(self) -> Form:
        return Form(self.vectors)

    @abstractmethod
    def exact(self, X: Any, team: Team) -> Array:
        """In float64, with a row for each problem."""

    def estimate(self, X: Any, team: Team) -> Estimate:
        """As quickly as can be, with a bound on the error."""
        sums = self.exact(X, team)
        return sums, np.zeros(len(sums)), np.zeros(sums.shape[1])


class KernelExpansion(Expansion):
    def __init__(self, kernel: Kernel, vectors: Matrix, weights: Weights) -> None:
        super().__init__(vectors, weights)
        self.kernel = kernel
        self._gathered: dict[type, Any] = {}

    @cached_property
    def _side(self) -> Side:
        Z, count = self._form(self.vectors), self.vectors.shape[0]
        centred = self.kernel.radial and count and not sparse.issparse(Z)
        data = as_rows(Z, Z.mean(axis=0) if centred else NO_CENTRE)
        return Side(data, squared_norms(data, count), np.arange(count))

    @cached_property
    def row_values(self) -> int:  # type: ignore[override]
        return self._side.data.longest

    @cached_property
    def _float32_errors(self) -> Array | None:
        """Each problem's factor of the error, or None if float32 would leave too much in doubt."""
        spread = products.magnitudes(self.kernel, self._side.squares)[1]
        if not products.suits_float32(spread):
            return None
        errors = abs(as_csr(self.weights, len(spread))) @ spread
        errors *= products.float32_margin(self._side.data)
        return errors if np.median(errors) * np.median(spread) < 1 else None

    def _rows(self, X: Matrix) -> Side:
        """X, stored and centred as the support vectors are."""
        data = as_rows(self._form(X), self._side.data.centre)
        return Side(data, squared_norms(data, X.shape[0]), np.arange(X.shape[0]))

    def _sums(self, X: Side, dtype: type, team: Team) -> Array:
        Z = self._side
        if dtype not in self._gathered:
            self._gathered[dtype] = products.gather(self.kernel, Z, dtype)
        cost = products.value_cost(Z.data, len(Z.rows))
        gathered = self._gathered[dtype]
        return products.products(self.kernel, X, Z, gathered, team, cost, weights=self.weights)

    def exact(self, X: Matrix, team: Team) -> Array:
        return check_finite(self._sums(self._rows(X), np.float64, team))

    def estimate(self, X: Matrix, team: Team) -> Estimate:
        if X.shape[0] * self.vectors.shape[0] * self.row_values < 5e4:
            return super().estimate(X, team)
        rows = self._rows(X)
        spread = products.magnitudes(self.kernel, rows.squares)[1]
        if self._float32_errors is None or not products.suits_float32(spread):
            return super().estimate(X, team)
        return self._sums(rows, np.float32, team), self._float32_errors, spread


class LinearExpansion(Expansion):
    row_values = 1

    @cached_property
    def directions(self) -> Matrix:
        """Each problem's w. Its weights add up to zero, so centring only lessens the rounding."""
        Z = self._form(self.vectors)
        weights = as_csr(self.weights, Z.shape[0])
        if not sparse.issparse(Z):
            return weights @ (Z - Z.mean(axis=0) if len(Z) else Z)
        directions = weights @ Z
        # By columns, a sparse product visits only the features that a row has.
        return directions.toarray() if np.prod(directions.shape) < 2**22 else directions.tocsc()

    def exact(self, X: Matrix, team: Team) -> Array:
        if sparse.issparse(self.directions):
            return check_finite((self._form(X) @ self.directions.T).T.toarray(order="C"))
        X = self._form(X) if self._form.narrows else X
        return check_finite(project(as_rows(X), np.arange(X.shape[0]), self.directions))


class GivenExpansion(Expansion):
    """For a callable kernel; or, without one, a precomputed kernel and support rows' numbers."""

    def __init__(self, kernel: Callable[[Any, Any], Any] | None, vectors: Any, weights: Weights):
        super().__init__(vectors, weights)
        self.kernel = kernel
        self.row_values = count_rows(vectors)

    def exact(self, X: Any, team: Team) -> Array:
        if not self.row_values:
            return np.zeros((len(self.weights[2]) - 1, count_rows(X)))
        K = self.kernel(X, self.vectors) if self.kernel else X[:, self.vectors]
        K = K.toarray() if sparse.issparse(K) else np.asarray(K, np.float64)
        return check_finite(as_csr(self.weights, self.row_values) @ K.T)
