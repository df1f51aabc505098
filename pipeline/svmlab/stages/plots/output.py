"""Figures to files and to windows."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from svmlab.errors import UserError
from svmlab.stages.plots.lettering import OutlineRenderer
from svmlab.stages.plots.style import DPI, styled

_SCREEN_DPI = 130


def save(figures: Mapping[str, Figure], folder: Path) -> list[Path]:
    """Write each figure to `folder/<name>.png`. The same figure always gives the same bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{name}.png" for name in figures]
    # Pillow compresses one picture, free of the GIL, while the next is drawn.
    with styled(), ThreadPoolExecutor(1) as writer:
        writes = [
            writer.submit(_picture(figure).save, path, compress_level=1, dpi=(DPI, DPI))
            for figure, path in zip(figures.values(), paths, strict=True)
        ]
    for write in writes:
        write.result()
    return paths


def _picture(figure: Figure) -> Image.Image:
    figure.set_dpi(DPI)
    size = (round(figure.bbox.width), round(figure.bbox.height))
    renderer = OutlineRenderer(*size, DPI)
    figure.draw(renderer)
    return Image.frombytes("RGB", size, renderer.buffer_rgba(), "raw", "RGBX")


def show(figures: Mapping[str, Figure]) -> None:
    """Open a window for each figure, and wait until all are closed."""
    from matplotlib import pyplot

    if not _has_windows():
        raise UserError(
            "Cannot show the plots: there is no screen, or Python has no window toolkit "
            "(Tk or Qt). Open the saved PNG files instead."
        )
    with styled():
        for name, figure in figures.items():
            figure.set_dpi(_SCREEN_DPI)
            if window := pyplot.figure(figure).canvas.manager:
                window.set_window_title(f"svmlab: {name.replace('_', ' ')}")
        pyplot.show(block=True)


def _has_windows() -> bool:
    from matplotlib import backends, pyplot

    try:
        pyplot.switch_backend(backend := pyplot.get_backend())
    except ImportError:  # The user has chosen a backend that cannot start here.
        return False
    return backends.backend_registry.resolve_backend(backend)[1] is not None
