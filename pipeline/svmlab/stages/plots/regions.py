"""Decision regions, with margins and support vectors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svmlab.stages.plots import marks, scales
from svmlab.stages.plots.field import find_regions
from svmlab.stages.plots.names import Names
from svmlab.stages.plots.plane import Hyperplane, choose_plane, dense
from svmlab.stages.plots.sheet import Panels, sheet
from svmlab.stages.plots.side import OTHER, roles
from svmlab.stages.plots.view import choose_view, rows_to_draw
from svmlab.stages.plots.words import counted, number
from svmlab.svm import SVC
from svmlab.svm.threads import serial_blas


@serial_blas()  # Its many small products only lose by threads, and would round by their number.
def regions_figure(
    X: Any,
    codes: np.ndarray,
    models: Mapping[str, SVC],
    classes: Sequence[str],
    features: Sequence[str],
    title: str,
) -> Figure:
    """A panel for each model. All show the plane and the rows that suit the first."""
    hyperplanes, n_features = [_hyperplane(model) for model in models.values()], X.shape[1]
    row_roles = [roles(model, len(codes)) for model in models.values()]
    plane = choose_plane(X, codes, features, hyperplanes[0])
    size = (3.1, 2.8) if len(models) > 1 else (3.7, 2.8)
    view = choose_view(plane, codes, size)
    shown = rows_to_draw(plane.points, view, codes, row_roles[0])

    lanes = Names.beside(classes, size[1], "class") if n_features == 1 else None
    titles = list(map(_summary, models, row_roles, hyperplanes))
    layout = Panels(*size, titles, left=lanes.room if lanes else scales.room(view[1]))
    heading = "Decision regions" + (", on a slice" if n_features > 2 else "")
    note = _explanation(n_features, hyperplanes[0])
    note += f" {len(shown):,} of {len(codes):,} rows are drawn." if len(shown) < len(codes) else ""
    figure, panels = sheet(heading, title, layout, marks.key(classes, row_roles), note)

    for panel, model, role, hyperplane in zip(
        panels, models.values(), row_roles, hyperplanes, strict=True
    ):
        panel.spines[:].set_visible(True)
        scales.linear(panel.xaxis, view[0], plane.labels[0])
        scales.bare(panel.yaxis, view[1][:: -1 if lanes else 1])
        marks.draw_regions(panel, find_regions(model, plane, view), classes)
        marks.draw_points(panel, plane.points[shown], codes[shown], role[shown])
        if hyperplane and n_features == 2:
            marks.draw_width(panel, hyperplane, view)
    if lanes:
        lanes.write(panels[0].yaxis)
    else:
        scales.linear(panels[0].yaxis, view[1], plane.labels[1])
    return figure


def _hyperplane(model: SVC) -> Hyperplane | None:
    if model.kernel != "linear" or len(model.classes_) > 2:
        return None
    w = dense(model.coef_).ravel()
    flat = not w.any() or np.ptp(model.support_vectors_ @ w) < 1e-9  # All but rounding is b.
    return None if flat else Hyperplane(w, model.intercept_[0])


def _summary(name: str, role: np.ndarray, hyperplane: Hyperplane | None) -> str:
    text = f"{name}: {counted(np.count_nonzero(role != OTHER), 'support vector')}"
    return f"{text}, width {number(2 / np.linalg.norm(hyperplane.w))}" if hyperplane else text


def _explanation(n_features: int, hyperplane: Hyperplane | None) -> str:
    if n_features > 2:
        caveat = "" if hyperplane else f", but classified in all {n_features:,}"
        plane = f"A plane through the mean of {n_features:,} features."
        return f"{plane} Rows are projected onto it{caveat}."
    if not hyperplane:
        return ""
    names = ["x"] if n_features == 1 else ["x₁", "x₂"]
    terms = [
        f"{number(weight, 4)} {name}" for weight, name in zip(hyperplane.w, names, strict=True)
    ]
    line = " + ".join([*terms, number(hyperplane.b, 4)]).replace(
        "+ \N{MINUS SIGN}", "\N{MINUS SIGN} "
    )
    return f"Boundary: {line} = 0. The margin's width is 2 / ‖w‖."
