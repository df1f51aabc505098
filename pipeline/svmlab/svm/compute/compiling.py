"""How functions are compiled, cached on disk and announced."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event

# Reordering sums lets them vectorise. Flags that assume finite values would hide overflow.
REORDER = {"reassoc", "contract", "nsz"}

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_SOURCES = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
_DIGEST = zlib.crc32(
    b"".join(text for text in _SOURCES if b"numba" in text or b"compiling" in text)
)


def compiled(brief: bool = False, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that Python calls. It is cached on disk.

    It releases the GIL unless it is `brief`: getting the GIL back can take longer than such a call.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba notices edits to a function's own file only, not to the files that it calls into.
        function.__qualname__ += f"_{_DIGEST:08x}"
        dispatcher = njit(**_OPTIONS, nogil=not brief, **options)(function)
        with suppress(RuntimeError):  # no folder is writable: compile in each process
            dispatcher.enable_caching()
        return dispatcher

    return decorate


def internal(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Compile a function that only compiled code calls. It is cached as part of its callers."""
    return njit(**_OPTIONS, no_cpython_wrapper=True, **{"fastmath": False, **options})


class _Announcer(event.Listener):
    """Explains the pause, once, when one of our functions is not in the cache."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__ or ""
        if not self.announced and module.startswith("svmlab."):
            self.announced = True
            logging.getLogger("svmlab").warning(
                "svmlab is compiling its solver for this machine. Later runs reuse the result."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
