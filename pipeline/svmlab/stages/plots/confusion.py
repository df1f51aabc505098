"""Confusion matrices."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from svmlab.stages.plots import heatmap, scales
from svmlab.stages.plots.names import Names
from svmlab.stages.plots.sheet import Panels, sheet

_MAX_WRITTEN = 16  # Classes whose counts may be written in the cells.


def confusion_figure(
    truth: np.ndarray,
    predictions: Mapping[str, np.ndarray],
    classes: Sequence[str],
    scored_on: str,
    title: str,
) -> Figure:
    """`truth` and the predictions are positions in `classes`."""
    k = len(classes)
    tables = {
        name: np.bincount(truth * k + predicted, minlength=k * k).reshape(k, k)
        for name, predicted in predictions.items()
    }
    size = float(np.clip(0.8 + 0.3 * k, 1.8, 3.2))
    texts = [_texts(table) for table in tables.values()] if k <= _MAX_WRITTEN else []
    written = bool(texts) and all(
        heatmap.texts_fit([*t.values()], size / k, size / k) for t in texts
    )
    rows = Names.beside(classes, size, "true class")
    columns = Names.below(classes, size, "predicted class")
    titles = [
        f"{name}: {np.trace(table) / len(truth):.2%} correct" for name, table in tables.items()
    ]
    left, right = max(rows.room, columns.overhang), 0.2 if written else heatmap.BAR_ROOM
    spare = max(3.4 - left - len(tables) * size - right, 0) / 2  # The heading needs the width.
    gap = max(0.25, columns.overhang)
    layout = Panels(size, size, titles, left + spare, columns.room, gap, right + spare)
    note = f"{len(truth):,} {scored_on} rows, shaded by share of the true class."
    note += "" if written else _commonest_errors(*next(iter(tables.items())), classes)
    figure, panels = sheet("Confusion", title, layout, note=note)

    # A square root keeps rare errors visible.
    colours = ScalarMappable(PowerNorm(0.5, 0, 1), heatmap.SHARES)
    for i, (panel, table) in enumerate(zip(panels, tables.values(), strict=True)):
        shares = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
        heatmap.draw_cells(panel, shares, colours)
        columns.write(panel.xaxis)
        scales.bare(panel.yaxis, (k - 0.5, -0.5))
        if written:
            heatmap.write_cells(panel, texts[i], shares, colours)
    rows.write(panels[0].yaxis)
    if not written:
        heatmap.colour_bar(panels[-1], colours, (0, 0.05, 0.25, 0.5, 1), "{:.0%}".format, "")
    return figure


def _texts(table: np.ndarray) -> dict[tuple[int, int], str]:
    cells = np.ndenumerate(table)
    return {(row, column): f"{n:,}" for (row, column), n in cells if n or len(table) <= 4}


def _commonest_errors(name: str, table: np.ndarray, classes: Sequence[str]) -> str:
    errors = table - np.diag(table.diagonal())
    cells = np.argwhere(errors)
    worst = cells[np.argsort(-errors[errors > 0], kind="stable")[:3]]
    listed = [f"{classes[i]} as {classes[j]} ({errors[i, j]:,})" for i, j in worst]
    return f" Commonest errors of {name}: {', '.join(listed)}." if listed else ""
