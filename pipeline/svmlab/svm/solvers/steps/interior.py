"""A predictor-corrector interior-point method for a linear kernel with few features.

With A = [X 1], v = (w, b), multipliers a = bounds * u and r = 1 - u, the optimum satisfies

    w = X'(t a),   t'a = 0,   t (Av) - 1 = z - xi,   u z = 0,   r xi = 0,   u, r, z, xi >= 0.

Each step solves one system of the size of v, and the number of steps hardly depends on C or on
how the features are scaled.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from svmlab.svm.compute.compiling import REORDER, compiled
from svmlab.svm.compute.rows import Array
from svmlab.svm.compute.simd import lanes, largest, load, maximum, splat

_MOST_STEPS = 150
U, R, Z, XI = range(4)  # the rows of a point, and of a change to it


def cost(n_rows: int, n_features: int) -> float:
    """Cycles for a typical solve."""
    return 22 * (2e5 + n_rows * (60 + 10 * n_features + n_features**2 / 12) + n_features**3 / 20)


class InteriorPoint:
    """`guess` is a v to start near."""

    def __init__(self, X: Array, signs: Array, bounds: Array, guess: Array | None) -> None:
        self._A = np.empty((X.shape[1] + 1, len(X)))  # transposed, and with each row's sign
        self._A[:-1], self._A[-1] = X.T, 1
        self._A *= signs
        self._bounds, self._ridge = bounds, np.append(np.ones(X.shape[1]), 0)
        self.v = np.zeros(len(self._A)) if guess is None else guess
        self._point = _centred(self.v @ self._A - 1, guess is not None)
        self._infeasibility, self._steps = 1.0, 0

    @property
    def multipliers(self) -> Array:
        return self._bounds * self._point[U]

    def advance(self, gap: float, go_on: Callable[[float, float], bool]) -> None:
        """Step until the relative gap is this small, or `go_on(objective, gap)` is false."""
        A, bounds, point, ridge = self._A, self._bounds, self._point, self._ridge
        scaled, change, total = np.empty_like(A), np.empty_like(point), bounds.sum()
        while self._steps < _MOST_STEPS:
            a, D, slackness, size = _weigh(point, bounds)
            image = A @ a
            distance = max(slackness / (size + 1e-300), self._infeasibility)
            if distance < gap or not go_on(size - image[:-1] @ image[:-1] / 2, min(distance, 1.0)):
                return
            np.multiply(A, np.sqrt(bounds * D), out=scaled)
            normal = scaled @ scaled.T
            normal.flat[:: len(A) + 1] = normal.diagonal() * (1 + 1e-14) + ridge
            factor, failed = lapack.dpotrf(normal)
            residual, shortfall = image - ridge * self.v, 1 - self.v @ A

            aim, pull = np.zeros((2, len(D))), D * shortfall  # aim: the next products, over u and r
            for is_corrector in False, True:
                dv = lapack.dpotrs(factor, residual + A @ (bounds * pull))[0]
                step, bend = _direction(point, aim, pull - D * (dv @ A), bounds, change)
                if not is_corrector:
                    reachable = 1 - step + step**2 * bend / slackness
                    _correct(point, change, reachable**3 * slackness / (2 * total), aim)
                    pull = D * (shortfall + aim[U] - aim[R])
            if failed or not np.isfinite(dv).all():
                return
            point += step * change
            self.v, self._steps = self.v + step * dv, self._steps + 1
            self._infeasibility *= 1 - step


def _centred(slack: Array, fitted: bool) -> Array:
    """A point whose products u z and r xi are all alike, and that suits these slacks if fitted."""
    if not fitted:
        return np.array([[0.5], [0.5], [1], [1]]).repeat(len(slack), axis=1)
    product = np.median(abs(slack)) + 1e-3
    smaller = 2 * product / (2 * product + abs(slack) + np.hypot(2 * product, slack))
    u, r = np.where(slack > 0, [smaller, 1 - smaller], [1 - smaller, smaller])
    return np.array([u, r, product / u, product / r])


@compiled(brief=True, fastmath=REORDER)
def _weigh(point: Array, bounds: Array) -> tuple[Array, Array, float, float]:
    """The multipliers, each row's weight in the system, the gap, and the multipliers' sum."""
    a, D, slackness, size = np.empty(len(bounds)), np.empty(len(bounds)), 0.0, 0.0
    for i in range(len(bounds)):
        u, r, z, xi = point[U, i], point[R, i], point[Z, i], point[XI, i]
        a[i], D[i] = bounds[i] * u, u * r / (z * r + xi * u)
        slackness, size = slackness + bounds[i] * (u * z + r * xi), size + a[i]
    return a, D, slackness, size


@compiled(brief=True, fastmath=REORDER)
def _direction(
    point: Array, aim: Array, du: Array, bounds: Array, change: Array
) -> tuple[float, float]:
    """Complete the change from du. Returns the longest safe step, and the gap's curvature."""
    n, bend = len(du), 0.0
    for i in range(n):
        change[U, i], change[R, i] = du[i], -du[i]
    for side in U, R:
        for i in range(n):
            dual = aim[side, i] - point[side + 2, i] * (1 + change[side, i] / point[side, i])
            change[side + 2, i], bend = dual, bend + bounds[i] * dual * change[side, i]
    steepest = splat(point, 0)
    for start in range(0, 4 * n, lanes(point)):
        k = min(start, 4 * n - lanes(point))  # two rows already fill a vector
        steepest = maximum(0 - load(change, k) / load(point, k), steepest)
    return 1 / max(1.0, largest(steepest) / 0.995), bend


@compiled(brief=True)
def _correct(point: Array, change: Array, product: float, aim: Array) -> None:
    for side in U, R:
        for i in range(point.shape[1]):
            aim[side, i] = (product - change[side, i] * change[side + 2, i]) / point[side, i]
