"""Compare names, labels and categories as a reader would, whatever their spelling."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

Cells: TypeAlias = pa.ChunkedArray

_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")
MISSING = frozenset({"", "?", "na", "n/a", "nan", "nat", "null", "<na>", *_SPREADSHEET_ERRORS})
# Among numbers or dates these mark a gap too, but among words they are words.
MISSING_VALUE = MISSING | {"none", "n.a", "\\n", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"}

_INVISIBLE = re.compile(r"[\x00-\x1f\x7f\u200b\ufeff]")
_WHOLE = re.compile(r"\+?(-?\d+)(?:\.0+)?")


def clean(text: str) -> str:
    """The text without stray spaces, and with its accents composed."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub(" ", text)).split())


def key(text: str, case_sensitive: bool | None = False) -> str:
    """What all spellings of one value share: "Yes", " yes." and "YES"; "1" and "1.0"."""
    text = clean(unicodedata.normalize("NFKC", text))
    if whole := _WHOLE.fullmatch(text):
        return whole[1]
    text = text.removesuffix(".") or text
    return text if case_sensitive else text.casefold()


def keys(texts: Iterable[str]) -> set[str]:
    return {key(text) for text in texts}


def locate(wanted: Iterable[str], names: Sequence[str]) -> list[int | None]:
    """Find each wanted name: exactly, or else as the one free name with another spelling."""
    wanted = list(wanted)
    exact: dict[str, int] = {name: place for place, name in reversed(list(enumerate(names)))}
    if all(name in exact for name in wanted):
        return [exact[name] for name in wanted]
    loose: dict[str, int | None] = {}
    for name in exact.keys() - set(wanted):
        loose[_name_key(name)] = None if _name_key(name) in loose else exact[name]
    return [exact.get(name, loose.get(_name_key(name))) for name in wanted]


def _name_key(name: str) -> str:
    return key(name.replace("_", " "))


def as_text(cells: Cells) -> Cells:
    return cells if pa.types.is_string(cells.type) else cells.cast(pa.string())


def levels(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """The distinct texts of a column and each row's index among them; null is ""."""
    encoded = as_text(cells).fill_null("").dictionary_encode().combine_chunks()
    return encoded.indices.to_numpy(), encoded.dictionary.to_pylist()


def is_among(cells: Cells, wanted: frozenset[str] | set[str]) -> np.ndarray:
    """Which cells have one of the wanted keys."""
    codes, texts = levels(cells)
    return np.array([key(text) in wanted for text in texts], dtype=bool)[codes]


def sample(cells: Cells, size: int = 1000) -> Cells:
    """Some filled cells, in runs from all over the column."""
    filled = cells.drop_null()
    if len(filled) <= size:
        return filled
    starts = range(0, len(filled), len(filled) // 10)
    runs = [filled.slice(start, size // 10) for start in starts]
    return pa.chunked_array([chunk for run in runs for chunk in run.chunks], cells.type)
