"""Decision values: ours against the reference's, or ours alone by true class."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle, StepPatch
from numpy.typing import ArrayLike

from svmlab.stages.plots import scales
from svmlab.stages.plots.sheet import Panels, sheet
from svmlab.stages.plots.side import Side, opponents, spread
from svmlab.stages.plots.style import (
    BLUE,
    BOUNDARY,
    CUSTOM,
    GREY,
    MARGIN,
    ORANGE,
    RED,
    REFERENCE,
    Mark,
)
from svmlab.stages.plots.words import counted, number
from svmlab.svm.multiclass import REST

_MAX_POINTS, _WORST = 2500, 100
_BLOCK = 2_000_000  # Decision values handled at a time.
_WITHIN: Mark = {"marker": "o", "ms": 2.4, "mew": 0, "color": BLUE, "linestyle": "", "alpha": 0.6}
_BEYOND: Mark = {"marker": "x", "ms": 3.0, "color": RED, "linestyle": "", "alpha": 0.7}
_GUIDE: Mark = {"color": GREY, "linewidth": 0.6, "zorder": 2.5}
_BAND = "#dcebe4"


def agreement_figure(
    ours: np.ndarray, theirs: np.ndarray, band: ArrayLike | None, title: str
) -> Figure:
    ours, theirs = (np.reshape(values, (len(values), -1)) for values in (ours, theirs))
    limits = np.broadcast_to(np.inf if band is None else band, ours.shape[1])
    worst, n_beyond = _worst_values(ours, theirs, limits)
    rows, problems = np.unravel_index(np.union1d(spread(ours.size, _MAX_POINTS), worst), ours.shape)
    x, y = theirs[rows, problems], ours[rows, problems]
    beyond, largest = np.abs(y - x) > limits[problems], np.abs(y - x).max()

    key: list[tuple[str, Mark]] = [("a row in a binary problem", _WITHIN)]
    note = f"{counted(ours.size, 'value')}; the largest difference is {number(largest)}."
    if band is not None:
        widths = " to ".join(dict.fromkeys(number(w, 2) for w in (limits.min(), limits.max())))
        key += [
            (
                f"agreement band, ±{widths}",
                {"color": _BAND, "linewidth": 7, "solid_capstyle": "butt"},
            )
        ]
        key += [(f"outside the band ({n_beyond:,})", _BEYOND)] if n_beyond else []
        note += "" if n_beyond else " All are within the band."
    if len(x) < ours.size:
        note += f" {len(x):,} are drawn, the worst among them."

    span = scales.padded([x, y])
    reach = 1.15 * max(largest, 0 if band is None else limits.max()) or 1.0
    left, gap = scales.room(span), scales.room((-reach, reach)) + 0.15
    layout = Panels(2.5, 2.3, ["Values", "Residuals"], left=left, gap=gap)
    figure, (values, residuals) = sheet("Decision values", title, layout, key, note)
    _scatter(values, x, y, beyond, span, span, CUSTOM)
    _scatter(
        residuals, x, y - x, beyond, span, (-reach, reach), f"{CUSTOM} \N{MINUS SIGN} {REFERENCE}"
    )
    values.add_artist(Line2D(span, span, **_GUIDE))
    residuals.add_artist(Line2D(span, (0, 0), **_GUIDE))
    if band is not None:
        for half, alpha in ((limits.max(), 0.45), (limits.min(), 1)):
            box = Rectangle((span[0], -half), np.ptp(span), 2 * half, fc=_BAND, alpha=alpha)
            residuals.add_artist(box)
    return figure


def _worst_values(
    ours: np.ndarray, theirs: np.ndarray, limits: np.ndarray
) -> tuple[np.ndarray, int]:
    """Flat positions of the largest differences, and how many differences pass their limit."""
    n_rows, n_problems = ours.shape
    largest, where, n_beyond = np.empty(n_rows), np.empty(n_rows, dtype=int), 0
    strays = []
    step = _BLOCK // n_problems + 1
    for start in range(0, n_rows, step):
        block = slice(start, start + step)
        gaps = np.abs(ours[block] - theirs[block])
        largest[block], where[block] = gaps.max(axis=1), gaps.argmax(axis=1)
        beyond = np.flatnonzero(gaps > limits)
        n_beyond += len(beyond)
        strays.append(start * n_problems + beyond[:_WORST])
    rows = np.argsort(largest)[-_WORST:]
    return np.append(rows * n_problems + where[rows], np.concatenate(strays)[:_WORST]), n_beyond


def _scatter(
    panel: Axes,
    x: np.ndarray,
    y: np.ndarray,
    beyond: np.ndarray,
    across: Sequence[float],
    up: Sequence[float],
    label: str,
) -> None:
    scales.linear(panel.xaxis, across, REFERENCE)
    scales.linear(panel.yaxis, up, label)
    panel.add_artist(Line2D(x[~beyond], y[~beyond], **_WITHIN))
    panel.add_artist(Line2D(x[beyond], y[beyond], **_BEYOND))


def separation_figure(
    side: Side, codes: np.ndarray, classes: Sequence[str], scored_on: str, title: str
) -> Figure:
    """Histograms of the values that should be negative, and of those that should be positive."""
    groups = _by_true_side(side, codes)
    low, high = np.quantile(np.concatenate([*groups, [0]]), [0.002, 0.998])
    edges = np.linspace(*scales.padded([low, high, -1, 1]), int(np.clip(len(codes) ** 0.5, 20, 60)))
    shares = [100 * np.histogram(group, edges)[0] / max(len(group), 1) for group in groups]

    names = classes if len(classes) == 2 else ["negative side", "positive side"]
    key: list[tuple[str, Mark]] = [
        (name, {"marker": "s", "ms": 6, "color": hue, "alpha": 0.7})
        for name, hue in zip(names, (BLUE, ORANGE), strict=True)
    ]
    note = f"The {scored_on} rows by true class"
    note += "." if len(classes) == 2 else ", in each binary problem that holds it."
    key += [("boundary", BOUNDARY), ("margin", MARGIN)]
    figure, (panel,) = sheet("Decision values", title, Panels(3.7, 1.8, left=0.5), key, note)
    top = 1.05 * np.max(shares) or 1.0
    scales.linear(panel.xaxis, (edges[0], edges[-1]), "decision value")
    scales.linear(panel.yaxis, (0, top), "share (%)")
    for share, hue in zip(shares, (BLUE, ORANGE), strict=True):
        panel.add_artist(StepPatch(share, edges, facecolor=(hue, 0.55), edgecolor=hue, lw=0.6))
    for x, line in ((-1, MARGIN), (0, BOUNDARY), (1, MARGIN)):
        panel.add_artist(Line2D((x, x), (0, top), **line))
    return figure


def _by_true_side(side: Side, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    positive, negative = opponents(side.model)
    rows = spread(len(codes), _BLOCK // len(positive) + 1)
    values, truth = side.decisions[rows].reshape(len(rows), -1), codes[rows, None]
    against = np.where(negative == REST, truth != positive, truth == negative)
    return values[against], values[truth == positive]
