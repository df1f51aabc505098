"""Text as cached outlines.

Matplotlib shapes each string twice per figure and renders it glyph by glyph, which is most of the
time that a figure takes. Here a string is shaped once per process, and then drawn as one path.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

FONT_SIZE = 8.0

# DejaVu comes with matplotlib, but lacks Chinese, Japanese and Korean.
_FALLBACKS = {"Arial Unicode MS", "Malgun Gothic", "Microsoft YaHei", "Noto Sans CJK JP"}
FAMILIES = ["DejaVu Sans", *sorted(_FALLBACKS.intersection(font_manager.get_font_names()))]


class _Outline(NamedTuple):
    """A line of text in a font of size 1."""

    path: Path
    width: float
    ascent: float
    descent: float


@lru_cache(maxsize=4096)
def _outline(text: str, weight: Any) -> _Outline:
    font = FontProperties(family=FAMILIES, weight=weight)
    points, codes = text_to_path.get_text_path(font, text)
    if not len(points):
        return _Outline(Path(np.empty((0, 2))), 0.0, 0.0, 0.0)
    vertices = np.array(points) / text_to_path.FONT_SCALE
    x, y = vertices[np.array(codes) != Path.CLOSEPOLY].T
    return _Outline(Path(vertices, codes), x.max() + max(x.min(), 0), y.max(), -y.min())


def width(text: str, size: float = FONT_SIZE, weight: str = "normal") -> float:
    """The width of a line of text, in inches."""
    return _outline(text, weight).width * size / 72


@lru_cache(maxsize=4096)
def has_glyph(character: str) -> bool:
    paths = (font_manager.findfont(FontProperties(family=[family])) for family in FAMILIES)
    return any(font_manager.get_font(path).get_char_index(ord(character)) for path in paths)


class OutlineRenderer(RendererAgg):
    """Agg, drawing plain text from the cached outlines."""

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        line, size = _outline(s, prop.get_weight()), self._pixels(prop)
        return line.width * size, (line.ascent + line.descent) * size, line.descent * size

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        place = Affine2D().scale(self._pixels(prop)).rotate_deg(angle).translate(x, self.height - y)
        gc.set_linewidth(0)
        gc.set_snap(False)
        self.draw_path(gc, _outline(s, prop.get_weight()).path, place, gc.get_rgb())

    def _pixels(self, prop: FontProperties) -> float:
        return prop.get_size_in_points() * self.dpi / 72
