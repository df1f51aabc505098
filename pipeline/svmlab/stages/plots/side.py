"""What the figures read from a fitted model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from svmlab.svm import SVC
from svmlab.svm.multiclass import REST, pairings

OTHER, FREE, BOUNDED = range(3)
ROLES = ("other row", "free support vector", "bounded support vector")


@dataclass(frozen=True)
class Side:
    """One model of a run, with its decision values (rows x binary problems) and predictions."""

    model: SVC
    decisions: np.ndarray
    predicted: np.ndarray


def roles(model: SVC, n_rows: int) -> np.ndarray:
    """OTHER, FREE or BOUNDED for each training row."""
    result = np.full(n_rows, OTHER)
    result[model.support_] = np.where(model.bounded_, BOUNDED, FREE)
    return result


def opponents(model: SVC) -> tuple[np.ndarray, np.ndarray]:
    """The positive and the negative class (or REST) of each binary problem."""
    positive, negative = pairings(len(model.classes_), model.multiclass).T
    return positive, negative


def problem_name(model: SVC, problem: int, classes: Sequence[str]) -> str:
    positive, negative = (side[problem] for side in opponents(model))
    return f"{classes[positive]} against {'the rest' if negative == REST else classes[negative]}"


def spread(count: int, limit: int) -> np.ndarray:
    """At most `limit` of the numbers below `count`, the same ones each time."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))
