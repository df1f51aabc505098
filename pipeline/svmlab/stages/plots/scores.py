"""Cross-validated scores over settings: a line, a heat map or a ranking."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmlab.stages.plots import heatmap, scales
from svmlab.stages.plots.names import Names
from svmlab.stages.plots.sheet import Panels, sheet
from svmlab.stages.plots.style import BLUE, RED, Mark

_BEST: Mark = {"marker": "s", "ms": 8, "mew": 1.4, "mec": RED, "mfc": "none", "linestyle": ""}
_FAILED: Mark = {"marker": "X", "ms": 6, "mec": "white", "color": RED, "linestyle": ""}
_SPREAD: Mark = {"color": BLUE, "linewidth": 5, "alpha": 0.3, "solid_capstyle": "butt"}
_MAX_WRITTEN = 400  # Cells.


@dataclass(frozen=True)
class Setting:
    """What varies along one side of a figure."""

    name: str
    levels: Sequence[str]
    values: np.ndarray | None = None  # If the levels are numbers.


@dataclass(frozen=True)
class Scores:
    """Arrays with one dimension per setting. NaN means not measured."""

    mean: np.ndarray
    spread: np.ndarray
    failed: np.ndarray  # How many jobs.
    best: tuple[int, ...]
    best_name: str
    label: str = "CV accuracy"
    spread_label: str = ""

    def key(self) -> list[tuple[str, Mark]]:
        return [(f"best, {self.mean[self.best]:.4f}: {self.best_name}", _BEST)]


def score_line(heading: str, title: str, setting: Setting, scores: Scores) -> Figure:
    spreads = np.nan_to_num(scores.spread)
    low, high = scores.mean - spreads, scores.mean + spreads
    span = scales.padded([np.nanmin(low), np.nanmax(high)], 0.12)
    key = scores.key()
    key += [(scores.spread_label, _SPREAD)] if spreads.any() else []
    key += [("failed", _FAILED)] if scores.failed.any() else []

    x = setting.values
    if x is not None and np.isfinite(x).all() and not _regular(x):
        figure, (panel,) = sheet(heading, title, Panels(4.0, 2.2, left=scales.room(span)), key)
        scales.fitting(panel.xaxis, x, setting.name)
    else:
        x, names = np.arange(len(setting.levels)), Names.below(setting.levels, 4.0, setting.name)
        layout = Panels(4.0, 2.2, left=max(scales.room(span), names.overhang), below=names.room)
        figure, (panel,) = sheet(heading, title, layout, key)
        names.write(panel.xaxis)
    scales.linear(panel.yaxis, span, scores.label)

    bars, failed = np.column_stack([low, high, low * np.nan]).ravel(), x[scores.failed > 0]
    joined: Mark = {"linestyle": "" if setting.values is None else "-"}
    panel.add_artist(Line2D(np.repeat(x, 3), bars, **_SPREAD))
    panel.add_artist(Line2D(x, scores.mean, color=BLUE, marker="o", **joined))
    panel.add_artist(Line2D([x[scores.best]], [scores.mean[scores.best]], **_BEST))
    panel.add_artist(Line2D(failed, np.full(len(failed), span[0] + 0.03 * np.ptp(span)), **_FAILED))
    return figure


def _regular(values: np.ndarray) -> bool:
    """Whether a few values are evenly spaced, or in even ratios, so that each can be named."""
    scales_tried = (values, np.log(values)) if values.min() > 0 else (values,)
    steps = map(np.diff, scales_tried)
    return len(values) <= 12 and any(
        np.allclose(step, step[:1], rtol=0.01, atol=0) for step in steps
    )


def score_map(heading: str, title: str, rows: Setting, columns: Setting, scores: Scores) -> Figure:
    n_rows, n_columns = scores.mean.shape
    texts = _cell_texts(scores) if scores.mean.size <= _MAX_WRITTEN else {}
    lines = max((text.count("\n") + 1 for text in texts.values()), default=1)
    across = float(np.clip(0.5 * n_columns, 3.0, 5.2))
    up = float(np.clip((0.15 + 0.12 * lines) * n_rows, 1.5, 7.0))
    beside = Names.beside(rows.levels, up, rows.name)
    below = Names.below(columns.levels, across, columns.name)
    written = bool(texts) and heatmap.texts_fit([*texts.values()], across / n_columns, up / n_rows)

    key = scores.key() + ([("failed", _FAILED)] if scores.failed.any() and not written else [])
    note = f"± is the {scores.spread_label}." if written and (scores.spread > 0).any() else ""
    left = max(beside.room, below.overhang)
    layout = Panels(across, up, left=left, below=below.room, right=heatmap.BAR_ROOM)
    figure, (panel,) = sheet(heading, title, layout, key, note)
    beside.write(panel.yaxis)
    below.write(panel.xaxis)
    colours = _colours(scores.mean)
    heatmap.draw_cells(panel, scores.mean, colours)
    heatmap.outline_cell(panel, scores.best, RED)
    if written:
        heatmap.write_cells(panel, texts, scores.mean, colours)
    else:
        y, x = np.nonzero(scores.failed)
        panel.add_artist(Line2D(x, y, **_FAILED))
    _colour_bar(panel, colours, scores)
    return figure


def _cell_texts(scores: Scores) -> dict[tuple[int, int], str]:
    texts = {}
    for (row, column), mean in np.ndenumerate(scores.mean):
        spread, failed = scores.spread[row, column], scores.failed[row, column]
        lines = [f"{mean:.4f}"] if np.isfinite(mean) else []
        lines += [f"±{spread:.4f}"] if spread > 0 else []
        lines += [f"{failed} failed" if lines else "failed"] if failed else []
        if lines:
            texts[row, column] = "\n".join(lines)
    return texts


def _colours(means: np.ndarray) -> ScalarMappable:
    """Colours are spent on the good settings: hopeless ones would make those all look alike."""
    low, median, high = np.nanquantile(means, [0, 0.5, 1])
    low = max(low, high - 3 * (high - median)) if median < high else low
    return ScalarMappable(Normalize(min(low, high - 1e-3), high, clip=True), heatmap.SCORES)


def _colour_bar(panel: Axes, colours: ScalarMappable, scores: Scores) -> None:
    low, high = colours.get_clim()

    def spell(tick: float) -> str:
        return f"{'≤' if tick == low > np.nanmin(scores.mean) else ''}{tick:.3f}"

    heatmap.colour_bar(panel, colours, [low, (low + high) / 2, high], spell, scores.label)
