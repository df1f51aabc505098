"""Axes with few ticks and labels in fixed places: matplotlib's own placing is slow."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import FixedLocator, Formatter, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from svmlab.stages.plots.lettering import width
from svmlab.stages.plots.style import SMALL
from svmlab.stages.plots.words import number, power


class _Numbers(Formatter):
    """As many digits as tell the ticks apart."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(x, 6)

    def format_ticks(self, values: list[float]) -> list[str]:
        if len(values) < 2:
            return [self(value) for value in values]
        step = float(np.ptp(values)) / (len(values) - 1)
        if not 1e-4 <= step * 1.01 < 1:
            return [number(value if abs(value) > step * 1e-6 else 0.0, 12) for value in values]
        decimals = -math.floor(math.log10(step * 1.01))
        return [self.fix_minus(f"{value:z,.{decimals}f}") for value in values]


class _Decades(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        exponent = round(math.log10(x))
        return power(10, exponent) if math.isclose(x, 10.0**exponent) else number(x)


def padded(values: ArrayLike, share: float = 0.05) -> tuple[float, float]:
    low, high = float(np.min(values)), float(np.max(values))
    pad = share * (high - low if high - low > 1e-11 * abs(high) else abs(high) or 1.0)
    return low - pad, high + pad


def linear(axis: Axis, limits: Sequence[float], label: str = "", integer: bool = False) -> None:
    _set_limits(axis, limits)
    axis.set_visible(True)
    ticks = _ticks(limits, integer)
    crowded = isinstance(axis, XAxis) and len(ticks) * (_widest_tick(ticks) + 0.1) > inches(axis)[0]
    axis.set_major_locator(FixedLocator(ticks[::2] if crowded else ticks))
    axis.set_major_formatter(_Numbers())
    _caption(axis, label)


def room(limits: Sequence[float]) -> float:
    """The margin that a labelled, linear y axis needs."""
    return 0.36 + _widest_tick(_ticks(limits))


def _widest_tick(ticks: list[float]) -> float:
    return max(width(text, SMALL) for text in _Numbers().format_ticks(ticks))


def _ticks(limits: Sequence[float], integer: bool = False) -> list[float]:
    low, high = min(limits), max(limits)
    locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=2 if integer else 3)
    return [tick for tick in locator.tick_values(low, high) if low <= tick <= high] or [low, high]


def fitting(axis: Axis, values: np.ndarray, label: str) -> None:
    """Logarithmic where the values span more than a decade or so, else linear."""
    if 0 < 20 * values.min() < values.max():
        logarithmic(axis, values, label)
    else:
        linear(axis, padded(values), label, integer=bool((values % 1 == 0).all()))


def logarithmic(axis: Axis, values: ArrayLike, label: str = "") -> None:
    """A scale that holds all the (positive) values, and at least two powers of ten."""
    low, high = padded(np.log10(values), 0.04)
    if math.floor(high) - math.ceil(low) < 1:
        low, high = math.floor(low) - 0.05, math.ceil(high) + 0.05
    stride = math.ceil((high - low) / 5)
    exponents = range(math.ceil(low / stride) * stride, math.floor(high) + 1, stride)
    (axis.axes.set_xscale if isinstance(axis, XAxis) else axis.axes.set_yscale)("log")
    _set_limits(axis, (10**low, 10**high))
    axis.set_minor_locator(NullLocator())
    axis.set_major_locator(FixedLocator([10.0**exponent for exponent in exponents]))
    axis.set_major_formatter(_Decades())
    _caption(axis, label)


def bare(axis: Axis, limits: Sequence[float]) -> None:
    _set_limits(axis, limits)
    axis.set_major_locator(NullLocator())
    axis.set_visible(False)


def _set_limits(axis: Axis, limits: Sequence[float]) -> None:
    setter = axis.axes.set_xlim if isinstance(axis, XAxis) else axis.axes.set_ylim
    setter(limits[0], limits[1])


def _caption(axis: Axis, label: str) -> None:
    """Label an axis, clear of its tick labels."""
    if isinstance(axis, XAxis):
        axis.set_label_coords(0.5, -0.2 / inches(axis)[1])
    else:
        ticks = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
        widest = max((width(tick, SMALL) for tick in ticks), default=0.0)
        axis.set_label_coords(-(widest + 0.1) / inches(axis)[0], 0.5)
    axis.set_label_text(label)


def inches(axis: Axis) -> tuple[float, float]:
    box, dpi = axis.axes.bbox, axis.axes.figure.dpi
    return box.width / dpi, box.height / dpi
