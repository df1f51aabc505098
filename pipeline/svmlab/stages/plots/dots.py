"""Dot plots: a named row for each setting, a dot for each job."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmlab.stages.plots import scales
from svmlab.stages.plots.names import Names
from svmlab.stages.plots.sheet import Panels, sheet
from svmlab.stages.plots.style import Mark


@dataclass(frozen=True)
class Dots:
    """One series: a value, and the position of its row, for each dot."""

    name: str
    mark: Mark
    rows: np.ndarray
    values: np.ndarray
    spreads: np.ndarray | None = None


def dot_figure(
    heading: str,
    title: str,
    rows: Sequence[str],
    series: Sequence[Dots],
    label: str,
    note: str = "",
    apart: bool = True,
) -> Figure:
    """With `apart`, each series has a lane of its own within a row, so that equal values show."""
    lanes = len(series) if apart else 1
    height = float(np.clip(len(rows) * (0.11 + 0.05 * lanes), 0.8, 7.0))
    names = Names.beside(rows, height)
    key = [(dots.name, dots.mark | {"linestyle": ""}) for dots in series]
    figure, (panel,) = sheet(heading, title, Panels(3.8, height, left=names.room), key, note)
    names.write(panel.yaxis)
    reaches = [np.nan_to_num(0.0 if dots.spreads is None else dots.spreads) for dots in series]
    ends = [[d.values - reach, d.values + reach] for d, reach in zip(series, reaches, strict=True)]
    scales.fitting(panel.xaxis, np.hstack(ends), label)
    stripes = [
        [(0, row - 0.5), (1, row - 0.5), (1, row + 0.5), (0, row + 0.5)]
        for row in range(0, len(rows), 2)
    ]
    shading = PolyCollection(stripes, fc="#f2f2f2", lw=0, transform=panel.get_yaxis_transform())
    panel.add_collection(shading, autolim=False)
    for lane, (dots, (low, high)) in enumerate(zip(series, ends, strict=True)):
        y = dots.rows + (lane % lanes - (lanes - 1) / 2) * 0.8 / lanes
        if dots.spreads is not None:
            bars = np.column_stack([low, high, low * np.nan]).ravel()
            panel.add_artist(Line2D(bars, np.repeat(y, 3), color=dots.mark["color"], lw=0.8))
        panel.add_artist(Line2D(dots.values, y, **dots.mark, linestyle=""))
    return figure
