"""Decision regions, with margins and support vectors."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmlab.stages.plots import scales
from svmlab.stages.plots.field import Region, find_regions
from svmlab.stages.plots.lettering import width
from svmlab.stages.plots.plane import Plane, choose_plane, dense
from svmlab.stages.plots.sheet import Key, Panels, sheet
from svmlab.stages.plots.side import BOUNDED, FREE, OTHER, ROLES, roles
from svmlab.stages.plots.style import COLOURS, GREY, INK, SMALL, colour
from svmlab.stages.plots.words import counted, number, plain

if TYPE_CHECKING:
    from svmlab.svm import SVC

_MAX_POINTS = 900
_BOUNDARY = {"color": INK, "linewidth": 0.9}
_MARGIN = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (4, 2.5))}


def regions_figure(
    X: Any,
    codes: np.ndarray,
    models: Mapping[str, "SVC"],
    classes: Sequence[str],
    features: Sequence[str],
    title: str,
) -> Figure:
    first, n_features = next(iter(models.values())), X.shape[1]
    plane = choose_plane(X, codes, features, _normal(first))
    size = (3.1, 2.8) if len(models) > 1 else (3.7, 2.8)
    view, to_scale = _view(plane, size)
    row_roles = [roles(model, len(codes)) for model in models.values()]
    shown = _shown_rows(plane.points, view, codes, row_roles[0])

    rows = scales.Names.beside(classes, size[1], "class") if n_features == 1 else None
    titles = [f"{name}: {_summary(model)}" for name, model in models.items()]
    layout = Panels(*size, titles, left=rows.room if rows else scales.room(view[1]))
    heading = "Decision regions" + (", on a slice" if n_features > 2 else "")
    note = _note(first, n_features, len(shown), len(codes))
    figure, panels = sheet(heading, title, layout, _key(classes, row_roles), note)

    for panel, model, role in zip(panels, models.values(), row_roles, strict=True):
        panel.spines[:].set_visible(True)
        scales.linear(panel.xaxis, view[0], plane.labels[0])
        scales.bare(panel.yaxis, view[1][:: -1 if rows else 1])
        regions = find_regions(model, plane, view)
        _draw_regions(panel, regions, len(classes))
        _draw_points(panel, plane.points[shown], codes[shown], role[shown])
        if len(classes) > len(COLOURS):
            _name_regions(panel, regions, classes)
        if to_scale and n_features == 2 and _normal(model) is not None:
            _draw_width(panel, model, view)
    if rows:
        rows.write(panels[0].yaxis)
    else:
        scales.linear(panels[0].yaxis, view[1], plane.labels[1])
    return figure


def _normal(model: "SVC") -> np.ndarray | None:
    """The w of a model that is one hyperplane."""
    if model.kernel != "linear" or len(model.classes_) > 2:
        return None
    w = dense(model.coef_).ravel()
    return w if w.any() else None


def _view(plane: Plane, size: tuple[float, float]) -> tuple[np.ndarray, bool]:
    """Limits that leave out far outliers, and whether angles are true within them."""
    low, near, far, high = np.quantile(plane.points, [0, 0.01, 0.99, 1], axis=0)
    reach = np.where(far > near, 0.4 * (far - near), np.inf)
    ends = zip(np.maximum(low, near - reach), np.minimum(high, far + reach), strict=True)
    view = np.array([scales.padded(pair) for pair in ends])
    if len(plane.origin) == 1:
        view[1] = np.round([low[1], high[1]]) + np.array([-0.5, 0.5])
    per_inch = np.ptp(view, axis=1) / size
    if len(plane.origin) != 2 or per_inch.max() > 2.5 * per_inch.min():
        return view, False
    return view.mean(axis=1)[:, None] + np.outer(per_inch.max() * np.array(size), [-0.5, 0.5]), True


def _shown_rows(
    points: np.ndarray, view: np.ndarray, codes: np.ndarray, role: np.ndarray
) -> np.ndarray:
    """A random sample in which rare classes and the few free support vectors still appear."""
    rows = np.flatnonzero(((points >= view[:, 0]) & (points <= view[:, 1])).all(axis=1))
    groups = codes[rows] * len(ROLES) + role[rows]
    sizes = np.bincount(groups)
    least = 0.2 * _MAX_POINTS / np.count_nonzero(sizes)
    chances = np.maximum(_MAX_POINTS / len(rows), least / sizes[groups])
    return rows[np.random.default_rng(0).random(len(rows)) < chances]


def _summary(model: "SVC") -> str:
    text = counted(len(model.support_), "support vector")
    if (w := _normal(model)) is not None:
        text += f", width {number(2 / np.linalg.norm(w))}"
    return text


def _note(model: "SVC", n_features: int, n_shown: int, n_rows: int) -> str:
    parts = []
    if n_features > 2:
        parts.append(f"A plane through the mean of {n_features:,} features; rows are projected")
        parts.append("onto it." if _normal(model) is not None else "onto it, not predicted there.")
    elif (w := _normal(model)) is not None:
        names = ["x"] if n_features == 1 else ["x₁", "x₂"]
        terms = [f"{number(weight, 4)} {name}" for weight, name in zip(w, names, strict=True)]
        line = " + ".join([*terms, number(model.intercept_[0], 4)])
        parts.append(f"Boundary: {line} = 0.".replace("+ \N{MINUS SIGN}", "\N{MINUS SIGN} "))
        parts.append("The margin's width is 2 / ‖w‖.")
    if n_shown < n_rows:
        parts.append(f"{n_shown:,} of {n_rows:,} rows are drawn.")
    return " ".join(parts)


def _mark(role: int, fill: str, scale: float = 1.0) -> dict[str, Any]:
    marks: dict[int, dict[str, Any]] = {
        OTHER: {"marker": "o", "ms": 2.6 * scale, "mew": 0},
        FREE: {"marker": "o", "ms": 4.2 * scale, "mew": 0.6 * scale, "mec": INK},
        BOUNDED: {"marker": "x", "ms": 3.0 * scale, "mew": 0.7 * scale},
    }
    return {"color": fill, "linestyle": "", **marks[role]}


def _key(classes: Sequence[str], row_roles: Sequence[np.ndarray]) -> Key:
    key: list[tuple[str, dict[str, Any]]] = []
    if len(classes) <= len(COLOURS):
        key += [
            (name, {"marker": "s", "ms": 6, "color": colour(i)}) for i, name in enumerate(classes)
        ]
    present = [role for role in (FREE, BOUNDED, OTHER) if any(role in each for each in row_roles)]
    key += [(ROLES[role], _mark(role, "#888888", 1.2)) for role in present]
    return [*key, ("boundary", _BOUNDARY), ("margin", _MARGIN)]


def _draw_regions(panel: Axes, regions: Sequence[Region], n_classes: int) -> None:
    hues = np.array([to_rgb(colour(region.code)) for region in regions]).reshape(-1, 3)
    areas, cores = [r.area for r in regions], [r.core for r in regions]
    weight = _BOUNDARY | ({"linewidth": 0.5} if n_classes > len(COLOURS) else {})
    for collection in (
        PathCollection(areas, facecolor=0.89 + 0.11 * hues, lw=0, antialiased=False, zorder=0),
        PathCollection(cores, facecolor=0.79 + 0.21 * hues, lw=0, antialiased=False, zorder=0),
        PathCollection(cores, **_MARGIN, facecolor="none", zorder=2.2),
        PathCollection(areas, **weight, facecolor="none", zorder=2.3),
    ):
        panel.add_collection(collection, autolim=False)


def _draw_points(panel: Axes, points: np.ndarray, codes: np.ndarray, role: np.ndarray) -> None:
    # Marks shrink as they crowd, the heavy ones of free support vectors soonest.
    crowd = max(len(points), 6 * np.count_nonzero(role == FREE))
    scale = float(np.clip(1.5 * (100 / crowd) ** 0.26, 0.62, 1.5))
    hues = codes % len(COLOURS)
    # The commonest first, so that it hides no other.
    order = np.argsort(-np.bincount(hues), kind="stable")
    for kind in (OTHER, BOUNDED, FREE):
        for hue in order:
            if len(chosen := points[(role == kind) & (hues == hue)]):
                panel.add_artist(Line2D(*chosen.T, **_mark(kind, colour(hue), scale)))


def _name_regions(panel: Axes, regions: Sequence[Region], classes: Sequence[str]) -> None:
    """Name the regions, largest first, as far as the names stay apart."""
    taken: list[np.ndarray] = []
    plate = {"boxstyle": "square,pad=0.1", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    for region in sorted(regions, key=lambda region: -region.inside.sum())[:40]:
        name = plain(classes[region.code], 14)
        half = np.array([width(name, SMALL) / 2 + 0.02, 0.065]) * panel.figure.dpi
        centre = panel.transData.transform(region.centre())
        centre = np.clip(centre, panel.bbox.min + half, panel.bbox.max - half)
        if all((abs(centre - other) > half + size).any() for other, size in taken):
            taken.append(np.array([centre, half]))
            place = panel.transData.inverted().transform(centre)
            panel.text(*place, name, size=SMALL, ha="center", va="center", bbox=plate)


def _draw_width(panel: Axes, model: "SVC", view: np.ndarray) -> None:
    """A bar across the margin, some way along the boundary from the crowd in the middle."""
    w, middle = dense(model.coef_).ravel(), view.mean(axis=1)
    step, along = w / (w @ w), np.array([-w[1], w[0]]) / np.linalg.norm(w)
    foot = middle - (w @ middle + model.intercept_[0]) * step + 0.3 * np.ptp(view[1]) * along
    ends = np.array([foot - step, foot + step])
    visible = np.linalg.norm(step) > 0.02 * np.ptp(view[1])
    if visible and ((ends > view[:, 0]) & (ends < view[:, 1])).all():
        arrow = {"arrowstyle": "<|-|>", "shrinkA": 0, "shrinkB": 0, "mutation_scale": 5, "lw": 0.7}
        panel.annotate("", tuple(ends[0]), tuple(ends[1]), arrowprops=arrow | {"color": INK})
