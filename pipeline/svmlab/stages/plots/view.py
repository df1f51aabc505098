"""Which part of a plane, and which rows, a picture of decision regions shows."""

import numpy as np

from svmlab.stages.plots.plane import Plane
from svmlab.stages.plots.scales import padded
from svmlab.stages.plots.side import ROLES

_MAX_POINTS = 900


def choose_view(plane: Plane, codes: np.ndarray, size: tuple[float, float]) -> np.ndarray:
    """The two limits of each axis, for a panel of this size. Two like features get one scale."""
    view = np.array([_without_outliers(values, codes) for values in plane.points.T])
    if len(plane.origin) == 1:
        view[1] = -0.5, codes.max() + 0.5
    per_inch = np.ptp(view, axis=1) / size
    if len(plane.origin) != 2 or per_inch.max() > 2.5 * per_inch.min():
        return view
    return view.mean(axis=1)[:, None] + np.outer(per_inch.max() * np.array(size), [-0.5, 0.5])


def _without_outliers(values: np.ndarray, codes: np.ndarray) -> tuple[float, float]:
    low, near, far, high = np.quantile(values, [0, 0.01, 0.99, 1])
    means = np.bincount(codes, values) / np.bincount(codes)  # A rare class is no outlier.
    near, far = min(near, means.min()), max(far, means.max())
    reach = 0.5 * (far - near)
    return padded([max(low, near - reach), min(high, far + reach)])


def rows_to_draw(
    points: np.ndarray, view: np.ndarray, codes: np.ndarray, role: np.ndarray
) -> np.ndarray:
    """A random sample in which rare classes and the few free support vectors still appear."""
    rows = np.flatnonzero(((points >= view[:, 0]) & (points <= view[:, 1])).all(axis=1))
    groups = codes[rows] * len(ROLES) + role[rows]
    sizes = np.bincount(groups)
    least = 0.2 * _MAX_POINTS / np.count_nonzero(sizes)
    chances = np.maximum(_MAX_POINTS / len(rows), least / sizes[groups])
    return rows[np.random.default_rng(0).random(len(rows)) < chances]
