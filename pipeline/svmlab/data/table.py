"""Rows of a file before their columns are given a meaning."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from svmlab.data.text import Cells, clean, locate
from svmlab.data.wording import quoted, suggestion
from svmlab.errors import UserError

BATCH_CELLS = 1_000_000


@dataclass(frozen=True)
class Table:
    """Columns of cells: text from text files and sheets, typed from Parquet and ARFF."""

    source: str
    header: Sequence[str] | None
    columns: list[Cells]
    row_numbers: np.ndarray  # as an editor or a spreadsheet shows them
    notes: Sequence[str] = ()
    encoding: str | None = None
    delimiter: str | None = None

    def __len__(self) -> int:
        return len(self.row_numbers)

    def names(self) -> list[str]:
        """A distinct name for each column; a column without one is named by its position."""
        seen: Counter[str] = Counter()
        names = []
        for place, given in enumerate(self.header or [""] * len(self.columns)):
            name = clean(given) or f"column_{place}"
            seen[name] += 1
            names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return names

    def find(self, wanted: str, setting: str) -> int:
        """The place of a column that a setting gives by name or, failing that, by position."""
        names = self.names()
        place = locate([wanted], names)[0]
        if place is not None:
            return place
        if wanted.removeprefix("-").isdecimal() and -len(names) <= int(wanted) < len(names):
            return int(wanted) % len(names)
        remedy = (
            suggestion(wanted, names)
            if self.header
            else f"it has no header, so give a position from 0 to {len(names) - 1}"
        )
        raise UserError(f"{self.source} has no column {quoted(wanted)} for {setting}; {remedy}")

    def where(self, kept: np.ndarray) -> Self:
        if kept.all():
            return self
        mask = pa.array(kept)
        columns = [cells.filter(mask) for cells in self.columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[kept])

    def is_empty(self) -> np.ndarray:
        empty = np.ones(len(self), dtype=bool)
        for cells in self.columns:
            empty &= is_blank(cells)
            if not empty.any():
                break
        return empty

    def without_empty_rows(self) -> Self:
        return self.where(~self.is_empty())

    def without_padding(self) -> Self:
        """Cut off outer columns with neither a name nor a value, as a last separator makes."""

        def is_used(place: int) -> bool:
            named = self.header and clean(self.header[place])
            return bool(named) or not is_blank(self.columns[place]).all()

        places = range(len(self.columns))
        used = slice(next(filter(is_used, places)), next(filter(is_used, reversed(places))) + 1)
        return replace(self, header=self.header and self.header[used], columns=self.columns[used])


def is_blank(cells: Cells) -> np.ndarray:
    if pa.types.is_string(cells.type):
        return pc.equal(pc.utf8_trim_whitespace(cells), "").fill_null(True).to_numpy()
    return cells.is_null().to_numpy()


def concatenate(tables: Sequence[Table]) -> Table:
    columns = [
        pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
        for parts in zip(*(table.columns for table in tables), strict=True)
    ]
    row_numbers = np.concatenate([table.row_numbers for table in tables])
    return replace(tables[0], columns=columns, row_numbers=row_numbers)


def in_batches(
    template: Table, rows: Iterable[tuple[int, Sequence[object]]], types: Sequence[pa.DataType]
) -> Iterator[Table]:
    """Turn numbered rows into tables of bounded size."""
    rows = iter(rows)
    while batch := list(islice(rows, BATCH_CELLS // len(types))):
        numbers, values = zip(*batch, strict=True)
        columns = [
            pa.chunked_array([pa.array(column, kind)])
            for column, kind in zip(zip(*values, strict=True), types, strict=True)
        ]
        yield replace(template, columns=columns, row_numbers=np.array(numbers))
