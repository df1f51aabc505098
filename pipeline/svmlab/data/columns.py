"""A feature column, and the conversion of any cells to its type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np
import pandas as pd

from svmlab.data import dates
from svmlab.data.numerals import read_numbers
from svmlab.data.text import MISSING, MISSING_VALUE, Cells, clean, is_among, key, keys, levels
from svmlab.data.wording import quoted
from svmlab.errors import UserError

_RUN = 4096


class Column(TypedDict):
    """Plain data, so that it can be stored as JSON and inside a saved model."""

    name: str
    kind: str  # number, date or category
    day_first: NotRequired[bool | None]
    literal: NotRequired[bool]  # only a blank is missing: "NA" is a category


@dataclass(frozen=True)
class Converter:
    """Converts the columns of some rows, and names the row of a value that does not fit."""

    source: str
    row_numbers: np.ndarray
    decimal: str = "point"
    date_format: str | None = None
    missing: Sequence[str] = ()

    def convert(self, column: Column, cells: Cells) -> np.ndarray | pd.Series:
        """Floats for a number column; text for categories, and for dates in ISO form."""
        if column["kind"] == "number":
            return self.numbers(column, cells)
        if column["kind"] == "date":
            codes, instants = self.instants(column, cells)
            return text_column(dates.iso_texts(instants, self.date_format), codes)
        codes, texts = self.categories(column, cells)
        return text_column(texts, codes)

    def numbers(self, column: Column, cells: Cells) -> np.ndarray:
        values, strays = self.numbers_and_strays(cells)
        self.check_numbers(column["name"], cells, values, strays)
        return values

    def numbers_and_strays(self, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """The values, and which cells are neither a number nor a mark for a missing one."""
        values = read_numbers(cells, self.decimal)
        strays = np.isnan(values)
        if strays.any():
            strays[strays] = ~is_among(cells.filter(strays), MISSING_VALUE | keys(self.missing))
        if self.missing:
            codes = pd.to_numeric(pd.Series(self.missing), errors="coerce")
            values = np.where(np.isin(values, codes), np.nan, values)
        return values, strays

    def check_numbers(
        self, name: str, cells: Cells, values: np.ndarray, strays: np.ndarray
    ) -> None:
        if strays.any():
            remedy = "list it in dataset.missing, or list the column in dataset.categorical"
            raise self._fault(name, cells, strays, f"is not a number; correct it, {remedy}")
        # Beyond this, squares and variances overflow.
        if (huge := np.abs(values) > 1e150).any():
            problem = "is infinite or too large; correct it, or leave the cell empty"
            raise self._fault(name, cells, huge, problem)

    def instants(self, column: Column, cells: Cells) -> tuple[np.ndarray, np.ndarray]:
        """Each row's index into the column's distinct instants, and those instants."""
        codes, texts = levels(cells)
        instants, rest = self._formatted(texts)
        day_first = column.get("day_first")
        if day_first is None:
            day_first = self.day_first(column["name"], rest)
        instants[np.isnat(instants)] = dates.read_dates(rest, day_first)
        gaps = MISSING_VALUE | keys(self.missing)
        strays = np.isnat(instants)
        strays[strays] = [key(texts[place]) not in gaps for place in np.flatnonzero(strays)]
        if strays.any():
            remedy = "correct it, list it in dataset.missing, or set dataset.date_format"
            problem = f"is not a date like the column's others; {remedy}"
            raise self._fault(column["name"], cells, strays[codes], problem)
        return codes, instants

    def day_first(self, name: str, texts: list[str]) -> bool | None:
        given = dates.format_starts_with_day(self.date_format)
        if given is not None:
            return given
        where = f"{self.source}, column {quoted(name)}"
        return dates.day_comes_first(self._formatted(texts)[1], where)

    def _formatted(self, texts: list[str]) -> tuple[np.ndarray, list[str]]:
        """The instants of texts that leave no doubt, and the other texts."""
        instants = dates.read_formatted([text.strip() for text in texts], self.date_format)
        return instants, [clean(texts[place]) for place in np.flatnonzero(np.isnat(instants))]

    def categories(self, column: Column, cells: Cells) -> tuple[np.ndarray, list[str | None]]:
        """Each row's index into the column's distinct texts, and those texts; None if missing."""
        gaps = keys(self.missing) | ({""} if column.get("literal") else MISSING)
        codes, texts = levels(cells)
        return codes, [None if key(text) in gaps else clean(text) for text in texts]

    def _fault(self, name: str, cells: Cells, faulty: np.ndarray, problem: str) -> UserError:
        place = int(faulty.argmax())
        return UserError(
            f"{self.source}, row {self.row_numbers[place]}, column {quoted(name)}: "
            f"{quoted(cells[place].as_py())} {problem}"
        )


def text_column(texts: Sequence[str | None] | np.ndarray, codes: np.ndarray) -> pd.Series:
    return pd.Series(pd.array(texts, dtype="str").take(codes))


def frame(columns: Sequence[Column], values: Sequence[np.ndarray | pd.Series]) -> pd.DataFrame:
    names = [column["name"] for column in columns]
    if any(column["kind"] != "number" for column in columns):
        return pd.DataFrame(dict(zip(names, values, strict=True)))
    # Stored row by row, as splitting and fitting read them; in runs that stay in the cache.
    matrix = np.empty((len(values[0]), len(names)))
    for start in range(0, len(matrix), _RUN):
        run = slice(start, start + _RUN)
        matrix[run] = np.array([column[run] for column in values]).T
    return pd.DataFrame(matrix, columns=names, copy=False)


def number_columns(names: Sequence[str]) -> list[Column]:
    return [Column(name=name, kind="number") for name in names]
