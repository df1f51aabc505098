"""The plane on which decision regions are drawn.

Beyond two features, rows are projected onto the directions that best tell the classes apart. The
slice is the least-squares way back, so a point of it is the typical row that is projected there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmlab.stages.plots.side import spread

_SAMPLE = 2000
_MAX_WHITENED = 200  # Beyond this many features, their covariance is slow and mostly noise.
_MAX_CLASSES = 30  # The largest classes choose the directions.


class Hyperplane(NamedTuple):
    w: np.ndarray
    b: float


@dataclass(frozen=True)
class Plane:
    """The point (u, v) stands for `origin + (u, v) @ directions`."""

    origin: np.ndarray
    directions: np.ndarray
    points: np.ndarray  # Where each training row is drawn.
    labels: tuple[str, str]


def choose_plane(
    X: Any, codes: np.ndarray, features: Sequence[str], hyperplane: Hyperplane | None = None
) -> Plane:
    """A slice shows the `hyperplane` of a linear model edge-on."""
    if X.shape[1] == 1:
        heights = codes + np.random.default_rng(0).uniform(-0.3, 0.3, len(codes))
        points = np.column_stack([dense(X), heights])
        return Plane(np.zeros(1), np.eye(2, 1), points, (features[0], "class"))
    if X.shape[1] == 2:
        return Plane(np.zeros(2), np.eye(2), dense(X), (features[0], features[1]))
    return _slice(X, codes, hyperplane)


def dense(matrix: Any) -> np.ndarray:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)


class _Centred:
    """Products with a sample of the rows less their mean, which leave sparse rows sparse."""

    def __init__(self, X: Any) -> None:
        self.rows = X[spread(X.shape[0], _SAMPLE)].astype(float)
        self.mean = np.asarray(self.rows.mean(axis=0)).ravel()

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return self.rows @ weights - self.mean @ weights

    def loadings(self, scores: np.ndarray) -> np.ndarray:
        return self.rows.T @ scores - np.multiply.outer(self.mean, scores.sum(axis=0))


def _slice(X: Any, codes: np.ndarray, hyperplane: Hyperplane | None) -> Plane:
    sample = _Centred(X)
    weights = hyperplane.w[:, None] if hyperplane else _discriminants(X, codes, sample)
    labels = ["first discriminant (s.d.)", "second discriminant (s.d.)"]
    if weights.shape[1] == 1:
        weights = np.column_stack([weights, _widest_other(weights[:, 0], sample)])
        labels[1] = "main remaining direction (s.d.)"
    scores = sample.scores(weights)
    deviations = np.where(scores.any(axis=0), np.sqrt((scores**2).mean(axis=0)), 1)
    scores, weights = scores / deviations, weights / deviations
    directions = np.linalg.pinv(scores.T @ scores) @ sample.loadings(scores).T
    origin, points = sample.mean, np.asarray(X @ weights) - sample.mean @ weights
    if hyperplane:  # Then the first axis can be in the model's own unit.
        offset, labels[0] = hyperplane.w @ origin + hyperplane.b, "decision value"
        points[:, 0] = points[:, 0] * deviations[0] + offset
        directions[0] /= deviations[0]
        origin = origin - offset * directions[0]
    return Plane(origin, directions, points, (labels[0], labels[1]))


def _discriminants(X: Any, codes: np.ndarray, sample: _Centred) -> np.ndarray:
    """Fisher's first two directions, or one where the classes' means lie on a line."""
    counts = np.bincount(codes)
    members = sparse.csr_array((1 / counts[codes], (codes, np.arange(len(codes)))))
    largest = np.sort(np.argsort(-counts, kind="stable")[:_MAX_CLASSES])
    means = dense(members[largest] @ X)
    means -= means.mean(axis=0)
    weights = _whitened(means.T, sample)
    strengths, mixes = np.linalg.eigh(means @ weights)
    if strengths[-1] <= 0:  # The means coincide, as for XOR or nested spheres.
        return _widest_other(np.zeros(X.shape[1]), sample)[:, None]
    mixes *= np.where(mixes[0] > 0, -1, 1)  # The first class lies low on each axis.
    return weights @ mixes[:, [-1, -2] if strengths[-2] > 0.01 * strengths[-1] else [-1]]


def _whitened(means: np.ndarray, sample: _Centred) -> np.ndarray:
    """The inverse covariance times the means; for wide data, within the span of the means."""
    if len(means) > _MAX_WHITENED:
        covariance = np.cov(sample.scores(means).T)
        return means @ (np.linalg.pinv(covariance, rtol=1e-9) @ (means.T @ means))
    covariance = np.cov(dense(sample.rows).T)
    variances = covariance.diagonal()
    # The ridge keeps collinear columns from taking over.
    ridge = np.where(variances > 0, 0.05 * variances, variances.max() or 1)
    return np.linalg.solve(covariance + np.diag(ridge), means)


def _widest_other(first: np.ndarray, sample: _Centred) -> np.ndarray:
    """The first principal direction of what `first` leaves unexplained, by power iteration."""
    taken = sample.scores(first)
    share = sample.loadings(taken) / ((taken @ taken) or 1)
    weights = np.random.default_rng(0).normal(size=len(first))
    for _ in range(8):
        weights = sample.loadings(sample.scores(weights - first * (share @ weights)))
        weights /= np.linalg.norm(weights) or 1
    return weights - first * (share @ weights)
