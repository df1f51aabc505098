"""Tables drawn as coloured cells."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import QuadMesh
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from svmlab.stages.plots import scales
from svmlab.stages.plots.lettering import width
from svmlab.stages.plots.sheet import add_panel
from svmlab.stages.plots.style import INK, SMALL

BAR_ROOM = 0.85  # The margin that a colour bar needs, in inches.
_LINE = 0.115
SHARES = LinearSegmentedColormap.from_list("shares", ["white", "#7db8dc", "#084a7c"])
SCORES = colormaps["viridis"].with_extremes(bad="#f0f0f0")


def draw_cells(panel: Axes, values: np.ndarray, colours: ScalarMappable) -> None:
    """Row 0 is at y = 0, and column 0 at x = 0."""
    n_rows, n_columns = values.shape
    corners = np.stack(np.meshgrid(np.arange(n_columns + 1), np.arange(n_rows + 1)), axis=-1) - 0.5
    fills = colours.to_rgba(np.ma.masked_invalid(values).ravel())
    mesh = QuadMesh(corners, facecolors=fills, linewidth=0, antialiased=False)
    panel.add_collection(mesh, autolim=False)
    panel.spines[:].set_visible(True)


def texts_fit(texts: Sequence[str], across: float, up: float) -> bool:
    """Whether each of the texts fits a cell of that size."""
    lines = [text.split("\n") for text in texts]
    if max(map(len, lines), default=0) * _LINE + 0.02 > up:
        return False
    return all(width(line, SMALL) + 0.03 <= across for text in lines for line in text)


def write_cells(
    panel: Axes, texts: dict[tuple[int, int], str], values: np.ndarray, colours: ScalarMappable
) -> None:
    fills = colours.to_rgba(np.ma.masked_invalid(values))
    dark = fills[..., :3] @ (0.3, 0.59, 0.11) < 0.5
    for (row, column), text in texts.items():
        ink = "white" if dark[row, column] else INK
        panel.text(column, row, text, size=SMALL, ha="center", va="center", color=ink)


def outline_cell(panel: Axes, cell: Sequence[int], colour: str) -> None:
    row, column = cell
    box = Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, ec=colour, lw=1.6, zorder=4)
    panel.add_artist(box).set_clip_on(False)


def colour_bar(
    panel: Axes,
    colours: ScalarMappable,
    ticks: Sequence[float],
    spell: Callable[[float], str],
    label: str,
) -> None:
    """To the right of the panel. Matplotlib's own takes as long as a whole figure."""
    figure, norm = cast(Figure, panel.figure), cast(Normalize, colours.norm)
    x, y, across, up = np.divide(panel.bbox.bounds, figure.dpi)
    bar, steps = add_panel(figure, x + across + 0.1, y, 0.12, up), 128
    draw_cells(bar, np.asarray(norm.inverse(np.linspace(0, 1, steps)))[:, None], colours)
    scales.bare(bar.xaxis, (-0.5, 0.5))
    scales.bare(bar.yaxis, (-0.5, steps - 0.5))
    for tick in ticks:
        bar.text(0.85, norm(tick) * (steps - 1), spell(tick), size=SMALL, va="center")
    far = 0.85 + (max(width(spell(tick), SMALL) for tick in ticks) + 0.05) / 0.12
    bar.text(far, steps / 2, label, rotation=90, va="center")
