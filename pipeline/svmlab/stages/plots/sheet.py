"""The fixed layout of a figure: a heading, a row of panels, a key and a note.

All lengths are in inches and are known before anything is drawn, so one draw is enough.
"""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmlab.stages.plots.lettering import width
from svmlab.stages.plots.style import GREY, SMALL, Mark
from svmlab.stages.plots.words import plain

Key = Sequence[tuple[str, Mark]]

_EDGE, _HEADING, _PANEL_TITLE, _LINE, _MARK = 0.1, 0.34, 0.18, 0.155, 0.22
_HEADING_SIZE = 9.5
_CHARACTER = 0.052  # A little over the mean width of small text.


@dataclass(frozen=True)
class Panels:
    """The size of each panel, and the room around it for its labels."""

    width: float
    height: float
    titles: Sequence[str] = ("",)
    left: float = 0.62
    below: float = 0.42
    gap: float = 0.2
    right: float = 0.2


def sheet(
    heading: str, title: str, panels: Panels, key: Key = (), note: str = ""
) -> tuple[Figure, list[Axes]]:
    """A figure with everything in place but the content of its panels."""
    step = panels.width + panels.gap
    across = panels.left + len(panels.titles) * step - panels.gap + panels.right
    places = _even_flow([label for label, _ in key], across) if key else []
    notes = textwrap.wrap(note.strip(), int((across - 2 * _EDGE) / _CHARACTER))
    key_lines = places[-1][1] + 1 if key else 0
    foot = _EDGE / 2 + (key_lines + len(notes)) * _LINE
    above = _HEADING + _PANEL_TITLE * any(panels.titles)
    figure = Figure((round(across, 2), round(foot + panels.below + panels.height + above, 2)))

    _head(figure, heading, title)
    for (label, mark), (x, line) in zip(key, places, strict=True):
        _key_entry(figure, x, foot - (line + 0.5) * _LINE, label, mark)
    for line, text in enumerate(notes, key_lines):
        _write(figure, _EDGE, foot - (line + 0.75) * _LINE, text, size=SMALL, color=GREY)
    lefts = [panels.left + i * step for i in range(len(panels.titles))]
    for left, name in zip(lefts, panels.titles, strict=True):
        if name:
            _write(figure, left, foot + panels.below + panels.height + 0.06, name)
    boxes = [(left, foot + panels.below, panels.width, panels.height) for left in lefts]
    return figure, [add_panel(figure, *box) for box in boxes]


def message(heading: str, title: str, text: str) -> Figure:
    """A figure that says why there is nothing to draw."""
    return sheet(heading, title, Panels(0, 0, titles=(), left=4.5, below=0), note=text)[0]


def add_panel(figure: Figure, x: float, y: float, across: float, up: float) -> Axes:
    return figure.add_axes((*_fraction(figure, x, y), *_fraction(figure, across, up)))


def _fraction(figure: Figure, x: float, y: float) -> tuple[float, float]:
    return x / figure.get_figwidth(), y / figure.get_figheight()


def _write(figure: Figure, x: float, y: float, text: str, **settings: Any) -> None:
    figure.text(*_fraction(figure, x, y), text, **settings)


def _head(figure: Figure, heading: str, title: str) -> None:
    y = figure.get_figheight() - 0.21
    _write(figure, _EDGE, y, heading, size=_HEADING_SIZE, weight="bold")
    x = _EDGE + width(heading, _HEADING_SIZE, "bold") + 0.12
    room, limit = figure.get_figwidth() - x - _EDGE, 120
    while title and limit > 6 and (needed := width(plain(title, limit))) > room:
        limit = min(limit - 1, int(len(plain(title, limit)) * room / needed))
    if title and limit > 6:
        _write(figure, x, y, plain(title, limit), color=GREY)


def _even_flow(labels: Sequence[str], across: float) -> list[tuple[float, int]]:
    """The fewest lines, and those of like length, so that no entry is left alone on the last."""
    flows = [_flow(labels, across * tenths / 10) for tenths in range(5, 11)]
    return min(flows, key=lambda places: places[-1][1])


def _flow(labels: Sequence[str], across: float) -> list[tuple[float, int]]:
    """Where each entry of the key starts, and on which line."""
    places: list[tuple[float, int]] = []
    x, line = _EDGE, 0
    for label in labels:
        length = _MARK + width(label, SMALL)
        if places and x + length > across - _EDGE:
            x, line = _EDGE, line + 1
        places.append((x, line))
        x += length + 0.13
    return places


def _key_entry(figure: Figure, x: float, y: float, label: str, mark: Mark) -> None:
    ends = [x + 0.1] if "marker" in mark else [x, x + _MARK - 0.04]
    across, up = zip(*(_fraction(figure, end, y) for end in ends), strict=True)
    figure.add_artist(Line2D(across, up, **mark))
    _write(figure, x + _MARK, y - 0.035, label, size=SMALL)
