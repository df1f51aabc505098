"""The figures of one run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy import sparse

from svmlab.stages.plots.confusion import confusion_figure
from svmlab.stages.plots.convergence import convergence_figure
from svmlab.stages.plots.decisions import agreement_figure, separation_figure
from svmlab.stages.plots.regions import regions_figure
from svmlab.stages.plots.side import Side
from svmlab.stages.plots.style import CUSTOM, REFERENCE, styled
from svmlab.stages.plots.support import support_figure
from svmlab.stages.plots.words import distinct, plain

RUN_FIGURES = ("decision_regions", "decision_values", "support_vectors", "confusion", "convergence")


@styled()
def run_figures(
    X: Any,
    y: ArrayLike,
    y_scored: ArrayLike,
    custom: Side,
    reference: Side | None = None,
    *,
    scored_on: str = "test",
    band: ArrayLike | None = None,
    feature_names: Sequence[str] | None = None,
    class_names: Sequence[str] | None = None,
    title: str = "",
) -> dict[str, Figure]:
    """All of `RUN_FIGURES`, for models that were fitted on `X` and `y`.

    The sides' predictions are for the rows whose labels are `y_scored`, and without a reference so
    are the decision values. `band` is the difference allowed in each binary problem.
    """
    sides = {CUSTOM: custom} | ({REFERENCE: reference} if reference else {})
    models = {name: side.model for name, side in sides.items()}
    X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
    known = custom.model.classes_
    unseen = np.setdiff1d(np.asarray(y_scored), known)  # Classes of the scored rows alone.
    labels = np.concatenate([known, unseen])
    names = distinct([*(known if class_names is None else class_names), *unseen])
    classes, codes, truth = names[: len(known)], _codes(y, labels), _codes(y_scored, labels)
    predictions = {name: _codes(side.predicted, labels) for name, side in sides.items()}
    features = ["x₁", "x₂"] if feature_names is None else [plain(f, 40) for f in feature_names[:2]]
    figures = (
        regions_figure(X, codes, models, classes, features, title),
        agreement_figure(custom.decisions, reference.decisions, band, title)
        if reference
        else separation_figure(custom, truth, classes, scored_on, title),
        support_figure(codes, models, classes, title),
        confusion_figure(truth, predictions, names, scored_on, title),
        convergence_figure(custom.model, models.get(REFERENCE), classes, title),
    )
    return dict(zip(RUN_FIGURES, figures, strict=True))


def _codes(values: ArrayLike, labels: np.ndarray) -> np.ndarray:
    order = np.argsort(labels)
    return order[np.searchsorted(labels, np.asarray(values), sorter=order)]
