"""A predictor-corrector interior-point method for a linear kernel with few features.

With A = [X 1], v = (w, b), multipliers a = bounds * u and r = 1 - u, the optimum satisfies

    w = X'(t a),   t'a = 0,   t (Av) - 1 = z - xi,   u z = 0,   r xi = 0,   u, r, z, xi >= 0.

Each step solves one system of the size of v, and the number of steps hardly depends on C or on
how the features are scaled.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from svmlab.svm.compute.rows import Array

_MOST_STEPS = 150


def cost(n_rows: int, n_features: int) -> float:
    """Cycles for a typical solve."""
    return 22 * (4e5 + n_rows * (150 + 10 * n_features + n_features**2 / 12) + n_features**3 / 20)


def interior_point(
    X: Array, signs: Array, bounds: Array, gap: float, go_on: Callable[[float, float], bool]
) -> tuple[Array, Array]:
    """Return a and v, at this relative duality gap or when `go_on(objective, gap)` is false."""
    A = np.empty((X.shape[1] + 1, len(X)))  # transposed, and with each row's sign
    A[:-1], A[-1] = X.T, 1
    A *= signs
    ridge = np.append(np.ones(X.shape[1]), 0)
    v, point = np.zeros(len(A)), np.ones((4, len(X)))
    point[:2] = 0.5
    primal, dual = point[:2], point[2:]  # (u, r) and (z, xi)
    total, infeasibility, scaled = bounds.sum(), 1.0, np.empty_like(A)

    for _ in range(_MOST_STEPS):
        a = bounds * primal[0]
        image = A @ a
        residual, shortfall = image - ridge * v, 1 - v @ A
        products = primal * dual
        slackness, objective = (products @ bounds).sum(), a.sum() - image[:-1] @ image[:-1] / 2
        distance = max(slackness / (a.sum() + 1e-300), infeasibility)
        if distance < gap or not go_on(objective, min(distance, 1.0)):
            break
        ratio = dual / primal
        D = 1 / (ratio[0] + ratio[1])
        np.multiply(A, np.sqrt(bounds * D), out=scaled)
        normal = scaled @ scaled.T
        np.fill_diagonal(normal, normal.diagonal() * (1 + 1e-14) + ridge)
        factor, failed = lapack.dpotrf(normal)
        if failed:
            break

        aim = np.zeros_like(primal)  # the next products, over `primal`
        for is_corrector in False, True:
            pull = D * (shortfall + aim[0] - aim[1])
            dv = lapack.dpotrs(factor, residual + A @ (bounds * pull))[0]
            change = np.empty_like(point)
            change[0] = pull - D * (dv @ A)
            change[1] = -change[0]
            change[2:] = aim - dual - ratio * change[:2]
            step = 1 / max(1.0, -(change / point).min() / 0.995)
            if not is_corrector:
                second_order = change[:2] * change[2:]
                reachable = (1 - step) + step**2 * (second_order @ bounds).sum() / slackness
                aim = (reachable**3 * slackness / (2 * total) - second_order) / primal
        if not np.isfinite(dv).all():
            break
        point += step * change
        v, infeasibility = v + step * dv, infeasibility * (1 - step)
    return bounds * primal[0], v
