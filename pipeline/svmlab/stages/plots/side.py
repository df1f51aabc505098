"""What the figures read from a fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from svmlab.svm import SVC

OTHER, FREE, BOUNDED = range(3)
ROLES = ("other row", "free support vector", "bounded support vector")
REST = -1


@dataclass(frozen=True)
class Side:
    """One model of a run, with its decision values (rows x binary problems) and predictions."""

    model: "SVC"
    decisions: np.ndarray
    predicted: np.ndarray


def roles(model: "SVC", n_rows: int) -> np.ndarray:
    """OTHER, FREE or BOUNDED for each training row."""
    result = np.full(n_rows, OTHER)
    result[model.support_] = np.where(model.bounded_, BOUNDED, FREE)
    return result


def opponents(model: "SVC") -> tuple[np.ndarray, np.ndarray]:
    """The positive and the negative class (or REST) of each binary problem."""
    n_classes = len(model.classes_)
    if n_classes == 2:
        return np.array([1]), np.array([0])
    if model.multiclass == "ovr":
        return np.arange(n_classes), np.full(n_classes, REST)
    positive, negative = np.triu_indices(n_classes, 1)
    return positive, negative


def problem_name(model: "SVC", problem: int, classes: Sequence[str]) -> str:
    positive, negative = (side[problem] for side in opponents(model))
    return f"{classes[positive]} against {'the rest' if negative == REST else classes[negative]}"


def spread(count: int, limit: int) -> np.ndarray:
    """At most `limit` of the numbers below `count`, the same ones each time."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))
