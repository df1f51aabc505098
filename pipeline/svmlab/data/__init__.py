"""Data sets: their settings, reading, splitting and preprocessing.

Names are imported on first use, so that checking settings loads no numerical library.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "batches": ["Batch", "read_batches"],
    "catalog": ["DATASETS"],
    "loading": ["load_split"],
    "preprocessing": ["TRUSTED_TYPES", "Preprocessor"],
    "report": ["describe"],
    "settings": [
        "LIST_KEYS",
        "PATH_KEYS",
        "SCALES",
        "TEXT_KEYS",
        "resolve_settings",
        "source_hash",
    ],
    "split": ["Split", "take_rows"],
    "storage": ["read_split", "save_split", "split_hash"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
