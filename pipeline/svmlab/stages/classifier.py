"""What every stage that fits shares: the classifier's parameters, progress and warnings."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from svmlab.errors import UserError
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Result
from svmlab.stages.settings import Settings
from svmlab.svm import SVC, Progress, watching


def classifier(settings: Settings, inputs: Folders, y: np.ndarray, **effort: Any) -> SVC:
    """The unfitted classifier, with the C and gamma that a search chose, if there was one."""
    chosen = Result(inputs["search"]).facts.get("chosen", {})
    parameters = {"C": settings.C, **settings.problem(), **chosen}
    return SVC(**parameters, class_weight=class_weight(settings, y), **effort)


def class_weight(settings: Settings, y: np.ndarray) -> Any:
    """A config's keys are text, so match them to the labels by their spelling."""
    if not isinstance(settings.class_weight, dict):
        return settings.class_weight
    labels = {str(label): label for label in np.unique(y).tolist()}
    for name in settings.class_weight.keys() - labels.keys():
        raise UserError(f"class_weight names {name!r}, but the classes are {', '.join(labels)}.")
    return {label: settings.class_weight.get(name, 1.0) for name, label in labels.items()}


@contextmanager
def supervised(report: Report) -> Iterator[list[str]]:
    """Report the progress of fits, and yield a list that ends up holding their warnings."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught, watching(lambda p: report(_describe(p))):
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            yield notes
        except ValueError as error:  # how the library refuses a problem, in one line
            raise UserError(str(error)) from error
    notes.extend(dict.fromkeys(str(warning.message) for warning in caught))


def _describe(progress: Progress) -> str:
    text = f"violation {progress.violation:.1e}, aiming for {progress.tol:g}"
    if progress.n_problems > 1:
        return f"{progress.problems_done} of {progress.n_problems} problems solved, {text}"
    return f"{progress.iterations:,} iterations, {text}"
