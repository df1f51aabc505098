"""Support vectors per class."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from svmlab.stages.plots import scales
from svmlab.stages.plots.names import Names
from svmlab.stages.plots.sheet import Key, Panels, sheet
from svmlab.stages.plots.side import BOUNDED, FREE, roles
from svmlab.stages.plots.style import BLUE, GREY, ORANGE, SMALL
from svmlab.svm import SVC

_SHADES = ((BLUE, "#9ccbe6"), (ORANGE, "#f6d999"))  # Free and bounded, for each model.
_BAR, _MAX_HEIGHT = 0.115, 6.2  # Inches.


def support_figure(
    codes: np.ndarray, models: Mapping[str, SVC], classes: Sequence[str], title: str
) -> Figure:
    """The models' bars stand in pairs with their counts; with very many classes, in two panels."""
    n_classes, sizes = len(classes), np.bincount(codes)
    counts = np.array([_counts(model, codes) for model in models.values()])
    needed = n_classes * (_BAR * len(models) + (0.13 if n_classes <= 10 else 0.005))
    height, roomy = float(np.clip(needed, 0.8, _MAX_HEIGHT)), needed <= _MAX_HEIGHT
    names, titles = Names.beside(classes, height, "class"), [""] if roomy else list(models)
    layout = Panels((3.2 + 0.6 * len(models)) / len(titles), height, titles, names.room)
    note = "Bounded: at the upper bound in at least one binary problem." if n_classes > 2 else ""
    figure, panels = sheet("Support vectors", title, layout, _key(list(models), counts), note)

    longest = max(counts.sum(axis=1).max(), 1) * (1.4 if roomy else 1.04)
    for panel in panels:
        scales.linear(panel.xaxis, (0, longest), "training rows", integer=True)
        scales.bare(panel.yaxis, (n_classes - 0.5, -0.5))
    names.write(panels[0].yaxis)
    lanes = len(models) // len(panels)
    thickness = (0.7 if n_classes <= 10 else 0.84) / lanes
    for i, (free, bounded) in enumerate(counts):
        panel = panels[i // lanes]
        middles = np.arange(n_classes) + (i % lanes - (lanes - 1) / 2) * thickness
        _bars(panel, 0 * free, free, middles, thickness, _SHADES[i][0])
        _bars(panel, free, free + bounded, middles, thickness, _SHADES[i][1])
        for total, size, y in zip(free + bounded, sizes, middles, strict=True) if roomy else ():
            text = f"{total:,} of {size:,}"
            panel.text(total + 0.01 * longest, y, text, size=SMALL, color=GREY, va="center")
    return figure


def _key(names: Sequence[str], counts: np.ndarray) -> Key:
    return [
        (f"{kind} ({total:,})", {"marker": "s", "ms": 6, "color": shade})
        for name, totals, shades in zip(names, counts.sum(axis=2), _SHADES, strict=False)
        for kind, total, shade in zip((f"{name}: free", "bounded"), totals, shades, strict=True)
    ]


def _counts(model: SVC, codes: np.ndarray) -> list[np.ndarray]:
    role, n_classes = roles(model, len(codes)), len(model.classes_)
    return [np.bincount(codes[role == kind], minlength=n_classes) for kind in (FREE, BOUNDED)]


def _bars(
    panel: Axes, start: np.ndarray, end: np.ndarray, y: np.ndarray, thickness: float, shade: str
) -> None:
    low, high = y - 0.46 * thickness, y + 0.46 * thickness
    corners = np.array([(start, low), (end, low), (end, high), (start, high)]).transpose(2, 0, 1)
    panel.add_collection(PolyCollection(list(corners), facecolor=shade, linewidth=0), autolim=False)
