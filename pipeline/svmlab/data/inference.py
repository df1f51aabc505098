"""Decide what a column of a training file is: numbers, dates, categories or nothing to learn."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from svmlab.data import dates
from svmlab.data.columns import Column, Converter
from svmlab.data.numerals import is_number, is_numeric_type
from svmlab.data.text import MISSING_VALUE, Cells, as_text, clean, key, keys, levels, sample

_FEW = 20
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uid|uuid|guid|key|no|nr)\.?$|^id[\W_]|^(?:index|idx|row|#)$"
    r"|^row.?(?:num|name|id)|^unnamed: ?\d+$)|[a-z](?:Id|ID)$"
)


@dataclass(frozen=True)
class Inferred:
    """A column and its converted values. With a `flaw`, it is left out."""

    column: Column
    values: np.ndarray | pd.Series | None
    flaw: str | None = None


def infer(name: str, cells: Cells, converter: Converter, keep: bool, is_index: bool) -> Inferred:
    """`is_index` marks a first column without a name, which is how pandas and R save theirs."""
    category = Column(name=name, kind="category")
    if pa.types.is_dictionary(cells.type):
        category["literal"] = True
        return Inferred(category, converter.convert(category, cells))
    if (values := read_if_numbers(name, cells, converter)) is not None:
        flaw = None if keep else _number_flaw("index" if is_index else name, values)
        return Inferred(Column(name=name, kind="number"), values, flaw)
    gaps = MISSING_VALUE | keys(converter.missing)
    texts = [clean(text) for text in sample(as_text(cells)).to_pylist() if key(text) not in gaps]
    if _are_dates(texts, converter):
        day_first = converter.day_first(name, levels(cells)[1])
        column = Column(name=name, kind="date", day_first=day_first)
        return Inferred(column, converter.convert(column, cells))
    flaw = None if keep else _text_flaw(cells, texts)
    return Inferred(category, None if flaw else converter.convert(category, cells), flaw)


def read_if_numbers(name: str, cells: Cells, converter: Converter) -> np.ndarray | None:
    """The values of a number column, or None for any other. A stray word in one is refused."""
    if not (is_numeric_type(cells) or _may_hold_numbers(cells)):
        return None
    values, strays = converter.numbers_and_strays(cells)
    if strays.any() and not _are_numbers_with_strays(values, cells.filter(strays)):
        return None
    converter.check_numbers(name, cells, values, strays)
    return values


def _may_hold_numbers(cells: Cells) -> bool:
    """Spare columns of words the full parse."""
    first = cells[0].as_py()
    if first is not None and is_number(str(first)):
        return True
    texts = [key(text) for text in sample(as_text(cells)).unique().to_pylist()]
    return any(map(is_number, texts)) or set(texts) <= MISSING_VALUE


def _are_numbers_with_strays(values: np.ndarray, strays: Cells) -> bool:
    """Tell measurements with some words among them from codes such as 2, 3, 4 and "more"."""
    numbers = values[~np.isnan(values)]
    distinct = len(pd.unique(numbers))
    if len(numbers) <= len(strays):
        # Numbers under the other decimal mark are strays too.
        others = all(map(is_number, sample(as_text(strays)).to_pylist()))
        return others or (distinct > _FEW and len(strays.unique()) <= 10)
    rare = len(strays) <= max(1, 0.05 * len(numbers))
    varied = distinct > min(_FEW, len(numbers) / 2)
    return rare or (varied and (len(strays.unique()) <= 10 or bool((numbers % 1).any())))


def _are_dates(texts: list[str], converter: Converter) -> bool:
    formatted = ~np.isnat(dates.read_formatted(texts, converter.date_format))
    found = [fits or dates.is_date(text) for text, fits in zip(texts, formatted, strict=True)]
    if sum(found) <= len(texts) / 2:
        return False
    # Codes such as 12-345-67 or "may 2020 sale" only resemble dates.
    unread = np.isnat(dates.read_dates(texts, True)) & np.isnat(dates.read_dates(texts, False))
    return bool((formatted | ~unread).mean() > 0.5)


def _number_flaw(name: str, values: np.ndarray) -> str | None:
    if np.isnan(values[0]) and np.isnan(values).all():
        return "empty"
    if (values[:100] % 1 > 0).any() or len(values) < 4:
        return None
    if _IDENTIFIER_NAME.search(name) and len(pd.unique(values)) > 0.5 * len(values):
        return "identifier"
    if len(pd.unique(values[:1000])) < len(values[:1000]) or (values % 1 != 0).any():
        return None
    # Short runs of consecutive values are often data, such as ages or years.
    counts_from_start = values[0] <= 1 and (np.diff(values) == 1).all() and len(values) >= 10
    steps = np.diff(np.sort(values))
    nearly_consecutive = len(values) >= 50 and steps.min() == 1 and (steps == 1).mean() > 0.7
    return "row number" if counts_from_start or nearly_consecutive else None


def _text_flaw(cells: Cells, texts: list[str]) -> str | None:
    filled = len(cells) - cells.null_count
    distinct = pc.count_distinct(cells).as_py()
    if distinct == 1 and filled == len(cells):
        return "one value"
    wordy = bool(texts) and np.mean([text.count(" ") for text in texts]) >= 4
    if distinct == filled >= 6 or (distinct > _FEW and distinct > filled * (0.1 if wordy else 0.5)):
        return "free text" if wordy else "identifier"
    return None
