"""What a panel of decision regions holds, and the key to it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from svmlab.stages.plots.field import Region
from svmlab.stages.plots.lettering import width
from svmlab.stages.plots.plane import Hyperplane
from svmlab.stages.plots.sheet import Key
from svmlab.stages.plots.side import BOUNDED, FREE, OTHER, ROLES
from svmlab.stages.plots.style import BOUNDARY, COLOURS, INK, MARGIN, SMALL, Mark, colour
from svmlab.stages.plots.words import plain


def _mark(role: int, fill: str, scale: float = 1.0) -> Mark:
    marks: dict[int, Mark] = {
        OTHER: {"marker": "o", "ms": 2.6 * scale, "mew": 0},
        FREE: {"marker": "o", "ms": 4.2 * scale, "mew": 0.6 * scale, "mec": INK},
        BOUNDED: {"marker": "x", "ms": 3.0 * scale, "mew": 0.7 * scale},
    }
    return {"color": fill, "linestyle": "", **marks[role]}


def key(classes: Sequence[str], row_roles: Sequence[np.ndarray]) -> Key:
    key: list[tuple[str, Mark]] = []
    if len(classes) <= len(COLOURS):
        key += [
            (name, {"marker": "s", "ms": 6, "color": colour(i)}) for i, name in enumerate(classes)
        ]
    present = [role for role in (FREE, BOUNDED, OTHER) if any(role in each for each in row_roles)]
    key += [(ROLES[role], _mark(role, "#888888", 1.2)) for role in present]
    return [*key, ("boundary", BOUNDARY), ("margin", MARGIN)]


def draw_regions(panel: Axes, regions: Sequence[Region], classes: Sequence[str]) -> None:
    hues = np.array([to_rgb(colour(region.code)) for region in regions]).reshape(-1, 3)
    areas, cores = [r.area for r in regions], [r.core for r in regions]
    many = len(classes) > len(COLOURS)  # Then colours repeat, and names take the place of a key.
    weight = BOUNDARY | ({"linewidth": 0.5} if many else {})
    for collection in (
        PathCollection(areas, facecolor=0.89 + 0.11 * hues, lw=0, antialiased=False, zorder=0),
        PathCollection(cores, facecolor=0.79 + 0.21 * hues, lw=0, antialiased=False, zorder=0),
        PathCollection(cores, **MARGIN, facecolor="none", zorder=2.2),
        PathCollection(areas, **weight, facecolor="none", zorder=2.3),
    ):
        panel.add_collection(collection, autolim=False)
    if many:
        _name_regions(panel, regions, classes)


def draw_points(panel: Axes, points: np.ndarray, codes: np.ndarray, role: np.ndarray) -> None:
    # Marks shrink as they crowd, the heavy ones of free support vectors soonest.
    crowd = max(len(points), 6 * int(np.sum(role == FREE)))
    scale = float(np.clip(1.5 * (100 / crowd) ** 0.26, 0.62, 1.5))
    hues = codes % len(COLOURS)
    # The commonest first, so that it hides no other.
    order = np.argsort(-np.bincount(hues), kind="stable")
    for kind in (OTHER, BOUNDED, FREE):
        for hue in order:
            if len(chosen := points[(role == kind) & (hues == hue)]):
                panel.add_artist(
                    Line2D(chosen[:, 0], chosen[:, 1], **_mark(kind, colour(hue), scale))
                )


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
            x, y = panel.transData.inverted().transform(centre)
            panel.text(x, y, name, size=SMALL, ha="center", va="center", bbox=plate)


def draw_width(panel: Axes, hyperplane: Hyperplane, view: np.ndarray) -> None:
    """An arrow across the margin, some way along the boundary from the crowd in the middle."""
    if not np.isclose(
        panel.bbox.width / np.ptp(view[0]), panel.bbox.height / np.ptp(view[1]), 0.01
    ):
        return  # On unequal scales it would not look square to the boundary.
    (w, b), middle = hyperplane, view.mean(axis=1)
    step, along = w / (w @ w), np.array([-w[1], w[0]]) / np.linalg.norm(w)
    foot = middle - (w @ middle + b) * step + 0.3 * np.ptp(view[1]) * along
    ends = np.array([foot - step, foot + step])
    visible = np.linalg.norm(step) > 0.02 * np.ptp(view[1])
    if visible and ((ends > view[:, 0]) & (ends < view[:, 1])).all():
        arrow = {"arrowstyle": "<|-|>", "shrinkA": 0, "shrinkB": 0, "mutation_scale": 5, "lw": 0.7}
        panel.annotate("", tuple(ends[0]), tuple(ends[1]), arrowprops=arrow | {"color": INK})
