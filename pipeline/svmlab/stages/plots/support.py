"""Support vectors per class."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from svmlab.stages.plots import scales
from svmlab.stages.plots.sheet import Panels, sheet
from svmlab.stages.plots.side import BOUNDED, FREE, roles
from svmlab.stages.plots.style import BLUE, GREY, ORANGE, SMALL
from svmlab.svm import SVC

_SHADES = ((BLUE, "#9ccbe6"), (ORANGE, "#f6d999"))  # Free and bounded, for each model.
_BAR, _MAX_HEIGHT = 0.115, 6.2  # Inches.


def support_figure(
    codes: np.ndarray, models: Mapping[str, SVC], classes: Sequence[str], title: str
) -> Figure:
    n_classes, sizes = len(classes), np.bincount(codes, minlength=len(classes))
    counts = np.array([_counts(model, codes) for model in models.values()])
    needed = n_classes * (_BAR * len(models) + (0.13 if n_classes <= 10 else 0.005))
    height = float(np.clip(needed, 0.8, _MAX_HEIGHT))
    names = scales.Names.beside(classes, height, "class")
    key = [
        (f"{kind} ({total:,})", {"marker": "s", "ms": 6, "color": shade})
        for name, totals, shades in zip(models, counts.sum(axis=2), _SHADES, strict=False)
        for kind, total, shade in zip((f"{name}: free", "bounded"), totals, shades, strict=True)
    ]
    note = "Bounded: at the upper bound in at least one binary problem." if n_classes > 2 else ""
    layout = Panels(3.2 + 0.6 * len(models), height, left=names.room)
    figure, (panel,) = sheet("Support vectors", title, layout, key, note)

    labelled = needed <= _MAX_HEIGHT
    longest = max(counts.sum(axis=1).max(), 1) * (1.4 if labelled else 1.04)
    scales.linear(panel.xaxis, (0, longest), "training rows", integer=True)
    names.write(panel.yaxis)
    thickness = (0.7 if n_classes <= 10 else 0.84) / len(models)
    for i, (free, bounded) in enumerate(counts):
        middles = np.arange(n_classes) + (i - (len(models) - 1) / 2) * thickness
        _bars(panel, 0 * free, free, middles, thickness, _SHADES[i][0])
        _bars(panel, free, free + bounded, middles, thickness, _SHADES[i][1])
        for total, size, y in zip(free + bounded, sizes, middles, strict=True) if labelled else ():
            text = f"{total:,} of {size:,}"
            panel.text(total + 0.01 * longest, y, text, size=SMALL, color=GREY, va="center")
    return figure


def _counts(model: SVC, codes: np.ndarray) -> list[np.ndarray]:
    role, n_classes = roles(model, len(codes)), len(model.classes_)
    return [np.bincount(codes[role == kind], minlength=n_classes) for kind in (FREE, BOUNDED)]


def _bars(
    panel: Axes, start: np.ndarray, end: np.ndarray, y: np.ndarray, thickness: float, shade: str
) -> None:
    low, high = y - 0.46 * thickness, y + 0.46 * thickness
    corners = np.array([(start, low), (end, low), (end, high), (start, high)]).transpose(2, 0, 1)
    panel.add_collection(PolyCollection(corners, facecolor=shade, linewidth=0), autolim=False)
