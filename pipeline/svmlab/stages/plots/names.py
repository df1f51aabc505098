"""Axes whose positions are names: classes, or the values of a setting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis

from svmlab.stages.plots.lettering import width
from svmlab.stages.plots.scales import bare, inches
from svmlab.stages.plots.style import SMALL

_PITCH = 0.105  # Inches that a line of small text needs.
_BESIDE = {"ha": "right", "va": "center"}
_BELOW = {0: {"ha": "center", "va": "top"}, 45: {"ha": "right", "va": "top"}, 90: _BESIDE}


@dataclass(frozen=True)
class Names:
    """Names along an axis, at 0, 1, 2, ...: all that fit, slanted if they must be."""

    names: Sequence[str]
    shown: Sequence[int]
    label: str
    angle: int
    extent: float  # Inches from the axis to the far end of the names.

    @classmethod
    def beside(cls, names: Sequence[str], length: float, label: str = "") -> Self:
        shown = _every(len(names), length / _PITCH)
        return cls(names, shown, label, 0, _widest(names, shown) + 0.05)

    @classmethod
    def below(cls, names: Sequence[str], length: float, label: str = "") -> Self:
        shown = _every(len(names), length / _PITCH)
        widest, pitch = _widest(names, shown), length / len(shown)
        if widest + min(0.2 * widest, 0.06) <= pitch:
            return cls(names, shown, label, 0, 0.17)
        if pitch >= 1.5 * _PITCH:
            return cls(names, shown, label, 45, 0.71 * widest + 0.13)
        return cls(names, shown, label, 90, widest + 0.06)

    @property
    def room(self) -> float:
        """The margin that the names and the label need."""
        return self.extent + (0.27 if self.label else 0.12)

    @property
    def overhang(self) -> float:
        """How far slanted names may reach to the left of the panel."""
        return 0.71 * width(self.names[0], SMALL) if self.angle == 45 else 0.0

    def write(self, axis: Axis) -> None:
        """Names run left to right or top to bottom. They are plain texts: ticks cost far more."""
        end = len(self.names) - 0.5
        if isinstance(axis, XAxis):
            bare(axis, (-0.5, end))
            self._write_below(axis.axes, 1 / inches(axis)[1])
        else:
            bare(axis, (end, -0.5))
            self._write_beside(axis.axes, 1 / inches(axis)[0])

    def _write_below(self, panel: Axes, inch: float) -> None:
        look = _BELOW[self.angle] | {
            "rotation": self.angle,
            "rotation_mode": "anchor",
            "size": SMALL,
        }
        for i in self.shown:
            panel.text(i, -0.04 * inch, self.names[i], look, transform=panel.get_xaxis_transform())
        y = -(self.extent + 0.03) * inch
        panel.text(0.5, y, self.label, _BELOW[0], transform=panel.transAxes)

    def _write_beside(self, panel: Axes, inch: float) -> None:
        look = _BESIDE | {"size": SMALL}
        for i in self.shown:
            panel.text(-0.05 * inch, i, self.names[i], look, transform=panel.get_yaxis_transform())
        x = -(self.extent + 0.05) * inch
        panel.text(x, 0.5, self.label, _BESIDE, rotation=90, transform=panel.transAxes)


def _every(count: int, room: float) -> range:
    """All, or else few enough to read as a scale."""
    return range(0, count, 1 if count <= room else math.ceil(1.6 * count / room))


def _widest(names: Sequence[str], shown: Sequence[int]) -> float:
    return max(width(names[i], SMALL) for i in shown)
