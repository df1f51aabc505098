"""A model's regions and margins on a plane, from a coarse grid interpolated by splines."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.path import Path
from scipy import ndimage
from scipy.interpolate import make_interp_spline

from svmlab.stages.plots.plane import Plane
from svmlab.stages.plots.restriction import restrict
from svmlab.stages.plots.side import opponents
from svmlab.svm import SVC

_COARSEST, _FINE, _FINEST = 32, 160, 320  # Grid points along each side.
_WORK = 6e7  # Kernel values that a grid may cost, unless it is the coarsest.
_UNOPPOSED = 1e100  # The score of a class with no problem to lose.
_MARGIN = 1 + 1e-9  # Rounding must not speckle a model that is 1 everywhere.
_BLOCK = 4_000_000  # Decision values held at a time.


@dataclass(frozen=True)
class Region:
    """Where a class is predicted, and the core of that which lies beyond all its margins."""

    code: int
    area: Path
    core: Path
    grid: np.ndarray  # Points x 2.
    inside: np.ndarray  # v x u.

    def centre(self) -> np.ndarray:
        """A point well inside."""
        depth = ndimage.distance_transform_cdt(np.pad(self.inside, 1))[1:-1, 1:-1]
        deepest = np.argwhere(depth == depth.max())
        row, column = deepest[len(deepest) // 2]
        return self.grid[[column, row], [0, 1]]


def find_regions(model: SVC, plane: Plane, view: np.ndarray) -> list[Region]:
    """`view` holds the two limits of each axis."""
    low, high = view.T + np.outer([-0.01, 0.01], np.ptp(view, axis=1))  # Outlines close unseen.
    size = _grid_size(model, plane, view)
    scores, predicted = _evaluate(model, plane, np.linspace(low, high, size))
    winners = np.unique(predicted)
    grid = np.linspace(low, high, max(size, _FINE))
    spline = make_interp_spline(np.arange(size), np.eye(size))(np.linspace(0, size - 1, len(grid)))
    strengths = _follow_votes(scores[winners], np.searchsorted(winners, predicted))
    leads = _leads(spline @ strengths @ spline.T)
    # One-vs-rest scores can pass 1 where another class's is higher still.
    cores = np.minimum(spline @ scores[winners] @ spline.T - _MARGIN, leads)
    return [
        Region(int(code), _positive_part(grid, lead), _positive_part(grid, core), grid, lead > 0)
        for code, lead, core in zip(winners, leads, cores, strict=True)
        if lead.max() > 0
    ]


def _grid_size(model: SVC, plane: Plane, view: np.ndarray) -> int:
    """Enough points to resolve the kernel's bumps, and the corners between classes."""
    wanted = 40 if len(model.classes_) == 2 else 96
    if model.kernel == "rbf":
        lengths = np.ptp(view, axis=1) * np.linalg.norm(plane.directions, axis=1)
        wanted = max(wanted, 2 * lengths.max() * np.sqrt(2 * model.gamma_))
    cost = len(model.support_) + model.binary_coef_.nnz / 8 + 10 * len(model.intercept_)
    return int(max(min(wanted, _FINEST, np.sqrt(_WORK / cost)), _COARSEST))


def _evaluate(model: SVC, plane: Plane, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The classes' scores (classes x v x u), and the position of the predicted class (v x u)."""
    points = np.stack(np.meshgrid(*grid.T), axis=-1).reshape(-1, 2)
    decide, scores, labels = restrict(model, plane), [], []
    for block in np.array_split(points, len(points) * len(model.intercept_) // _BLOCK + 1):
        decisions = decide(block)
        scores.append(_class_scores(model, decisions))
        labels.append(model.labels_from(decisions))
    predicted = np.searchsorted(model.classes_, np.concatenate(labels))
    return np.hstack(scores).reshape(-1, len(grid), len(grid)), predicted.reshape(len(grid), -1)


def _class_scores(model: SVC, decisions: np.ndarray) -> np.ndarray:
    """Each class's lowest decision value, signed in its favour. Its margin lies at 1."""
    positive, negative = opponents(model)
    values = np.ascontiguousarray(decisions.T)
    fitted = model.dual_objective_ != 0  # A problem against a class of no weight is a constant.
    scores = np.empty((len(model.classes_), len(decisions)))
    for code, score in enumerate(scores):
        own = values[fitted & (positive == code)], -values[fitted & (negative == code)]
        np.vstack(own).min(axis=0, initial=_UNOPPOSED, out=score)
    return scores


def _follow_votes(scores: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Scores whose highest is the predicted class's.

    They differ only where no class wins all its one-vs-one problems. There the votes decide, which
    jump from one grid point to the next, so they are blurred to keep boundaries smooth.
    """
    shortfall = scores.max(axis=0) - np.take_along_axis(scores, predicted[None], axis=0)[0]
    if not shortfall.any():
        return scores
    weight = ndimage.gaussian_filter(ndimage.maximum_filter(shortfall, 5), 1.5)
    won = (predicted == np.arange(len(scores))[:, None, None]).astype(float)
    return scores + 20 * weight * ndimage.gaussian_filter(won, (0, 1, 1))


def _leads(scores: np.ndarray) -> np.ndarray:
    """Each score less the best of the others."""
    if len(scores) == 1:
        return np.ones_like(scores)
    first = scores.max(axis=0)
    leading = np.arange(len(scores))[:, None, None] == scores.argmax(axis=0)
    second = np.where(leading, -np.inf, scores).max(axis=0)
    return scores - np.where(leading, second, first)


def _positive_part(grid: np.ndarray, values: np.ndarray) -> Path:
    if values.max() <= 0:
        return Path(np.empty((0, 2)))
    contours = contour_generator(grid[:, 0], grid[:, 1], values, fill_type="ChunkCombinedCode")
    chunks: Any = contours.filled(0, np.inf)
    (points,), (codes,) = chunks
    return Path(points, codes)
