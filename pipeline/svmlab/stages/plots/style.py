"""The look that all figures share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style

from svmlab.stages.plots.lettering import FAMILIES, FONT_SIZE

Mark = dict[str, Any]  # The settings of a Line2D.

DPI = 200
SMALL = 7.0
INK, GREY = "#1a1a1a", "#606060"

# Okabe and Ito's colours, then three of Paul Tol's: both sets are made for colour-blind readers.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
COLOURS = (
    BLUE,
    ORANGE,
    GREEN,
    "#cc79a7",
    "#56b4e9",
    RED,
    "#332288",
    "#999933",
    "#882255",
    "#777777",
)
MARKERS = ("o", "s", "^", "D", "v", "P")
BOUNDARY: Mark = {"color": INK, "linewidth": 0.9}
MARGIN: Mark = {"color": GREY, "linewidth": 0.7, "linestyle": (0, (4, 2.5))}

CUSTOM, REFERENCE = "svmlab", "scikit-learn"

_SETTINGS: dict[Any, Any] = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,  # A fixed place saves a search for overlaps at each draw.
    "figure.dpi": DPI,
    "font.family": FAMILIES,
    "font.size": FONT_SIZE,
    "lines.linewidth": 1.2,
    "lines.markeredgewidth": 0.6,
    "lines.markersize": 4.0,
    "text.color": INK,
    "text.parse_math": False,  # Users' labels may hold dollar signs.
    **{
        f"{axis}tick.{name}": value
        for axis in "xy"
        for name, value in [
            ("color", GREY),
            ("labelsize", SMALL),
            ("major.pad", 2.0),
            ("major.size", 2.5),
            ("major.width", 0.6),
        ]
    },
}


@contextmanager
def styled() -> Iterator[None]:
    """Our settings in place of the user's matplotlibrc, as a context or a decorator."""
    with matplotlib.style.context(_SETTINGS, after_reset=True):
        yield


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]
