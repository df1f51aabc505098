"""Read numbers as people write them: 1234.5, 1.234,5, 1 234,5, $1,234.50 or 12%."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svmlab.data.text import Cells, as_text, sample

_CURRENCY = "[$€£¥₹]"
_COMMON_GAPS = pa.array(["", "NA", "N/A", "?", "null", "NULL", "None"])
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def _pattern(decimal: str) -> str:
    mark, group = map(re.escape, _MARKS[decimal])
    digits = rf"(?:\d+|[1-9]\d{{0,2}}(?:(?:{group}\d\d)*[{group} ']\d{{3}})+)"
    return rf"[+-]?(?:{digits}(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d+)?"


_PATTERNS = {decimal: f"^(?:{_pattern(decimal)}|[+-]?(?i:inf|infinity))$" for decimal in _MARKS}
_NUMBER = re.compile("|".join(_PATTERNS.values()))


def is_number(text: str) -> bool:
    """Whether one text is a number under either decimal mark."""
    text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    return bool(_NUMBER.match(re.sub(f"{_CURRENCY}|%$", "", text.strip()).strip()))


def is_numeric_type(cells: Cells) -> bool:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    return any(is_kind(cells.type) for is_kind in kinds)


def read_numbers(cells: Cells, decimal: str) -> np.ndarray:
    """The cells as float64, with NaN for every cell that is not a number."""
    if is_numeric_type(cells):
        return cells.cast(pa.float64(), safe=False).to_numpy()
    text = as_text(cells)
    if (plain := _read_plain(text, decimal)) is not None:
        return plain
    text, divisor = _without_units(text)
    values = _read_grouped(text, decimal)
    other = _read_grouped(text, "comma" if decimal == "point" else "point")
    # A column may use the other mark, if that changes none of the numbers already read.
    read = ~np.isnan(values)
    return (other if np.array_equal(values[read], other[read]) else values) / divisor


def decimal_evidence(columns: Iterable[Cells]) -> tuple[str | None, list[str]]:
    """The decimal mark that a file's numbers show, and those that either mark would fit."""
    texts = [sample(cells) for cells in columns if pa.types.is_string(cells.type)]
    text = pa.chunked_array([chunk for cells in texts for chunk in cells.chunks], pa.string())
    text = text.filter(pc.or_(pc.match_substring(text, "."), pc.match_substring(text, ",")))
    if len(text) == 0:
        return None, []
    text = _without_units(sample(text, 20_000))[0]
    point, comma = (_fits(text, decimal).to_numpy() for decimal in _MARKS)
    if (point != comma).any():
        return ("point" if point.sum() >= comma.sum() else "comma"), []
    return None, text.filter(point).to_pylist()


def _read_plain(text: Cells, decimal: str) -> np.ndarray | None:
    """Read a column without grouping or units, many times faster than a pattern can."""
    if decimal == "comma":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    if (values := _cast(text)) is not None:
        return values
    text = pc.ascii_trim_whitespace(text)
    return _cast(pc.if_else(pc.is_in(text, _COMMON_GAPS), None, text))


def _cast(text: Cells) -> np.ndarray | None:
    try:
        return text.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _without_units(text: Cells) -> tuple[Cells, np.ndarray]:
    """Take off percent signs and one currency sign; amounts in a second one stay unread."""
    text = pc.utf8_normalize(text.fill_null(""), "NFKC")
    text = pc.replace_substring(text, "\N{MINUS SIGN}", "-")
    signs = pc.extract_regex(text, f"(?P<sign>{_CURRENCY})").drop_null()
    if len(signs):
        text = pc.replace_substring(text, signs[0]["sign"].as_py(), "", max_replacements=1)
    text = pc.utf8_trim(text, " \t\r\n\0\u200b\ufeff")
    return pc.utf8_rtrim(text, " %"), np.where(pc.ends_with(text, "%").to_numpy(), 100.0, 1.0)


def _fits(text: Cells, decimal: str) -> Cells:
    return pc.match_substring_regex(text, _PATTERNS[decimal])


def _read_grouped(text: Cells, decimal: str) -> np.ndarray:
    mark, group = _MARKS[decimal]
    digits = pc.if_else(_fits(text, decimal), text, None)
    for old, new in ((group, ""), (" ", ""), ("'", ""), (mark, ".")):
        digits = pc.replace_substring(digits, old, new)
    return digits.cast(pa.float64()).to_numpy()
