"""CSV and its kin. CleverCSV works out the dialect, and Arrow parses the rows as text."""

import csv
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from svmlab.data.formats.datafile import DataFile
from svmlab.data.formats.layout import find_layout
from svmlab.data.limits import MAX_CELLS, MAX_LINE, check_shape
from svmlab.data.table import Table, in_batches
from svmlab.data.wording import counted, quoted
from svmlab.errors import UserError

Dialect = dict[str, Any]
_FENCE = "```"
_GAPS = ["", "NA"]


def read(file: DataFile) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    for table in _Reader(file).tables():
        _check_quotes_closed(table)
        yield table


class _Reader:
    def __init__(self, file: DataFile) -> None:
        self.file = file
        self.dialect = _dialect(file)
        records = _records(file.head, self.dialect)
        head = [(row, records.line_num) for row in records]
        commas = self.dialect["delimiter"] == ","
        layout = find_layout([row for row, _ in head], file.name, file.options, commas)
        self.width = len(layout.header) if layout.header else layout.width
        check_shape(file.name, 1, self.width)
        self.first_rows = [row for row, _ in head[layout.start :]]
        self.rows_above = layout.start
        self.lines_above = head[layout.start - 1][1] if layout.start else 0
        notes, delimiter = file.notes + layout.notes, self.dialect["delimiter"]
        self.template = Table(
            file.name, layout.header, [], np.empty(0), notes, file.encoding, delimiter
        )

    def tables(self) -> Iterator[Table]:
        if not self.first_rows:
            return
        # Arrow cannot skip the spaces that align columns or stand before a quote. It decodes
        # other encodings than UTF-8 in a thread that hangs the exit if reading stops early.
        padding = f"{self.dialect['delimiter']} {self.dialect['quotechar']}"
        padded = self.dialect["delimiter"] == " " or any(padding in line for line in self.file.head)
        if padded or self.file.encoding != "utf-8":
            yield from self._in_python(self.rows_above)
        elif (whole := self._at_once()) is not None:
            yield whole
        else:
            for table in self._in_order():
                # Nor can it tell a blank line from a row of empty cells.
                if self.file.options.keep_empty_rows and table.is_empty().any():
                    yield from self._in_python(int(table.row_numbers[0]) - 1)
                    return
                yield table

    def _in_python(self, skipped: int) -> Iterator[Table]:
        with self.file.open_text() as lines:
            records = islice(enumerate(_records(lines, self.dialect), 1), skipped, None)
            yield from in_batches(self.template, self._rows(records), [pa.string()] * self.width)

    def _rows(self, records: Iterable[tuple[int, list[str]]]) -> Iterator[tuple[int, list]]:
        """A blank line is a row only in a single column. Empty rows at the end are padding."""
        empty: list[int] = []
        for number, row in records:
            if len(row) == self.width and (self.width == 1 or any(map(str.strip, row))):
                yield from ((earlier, [None] * self.width) for earlier in empty)
                empty.clear()
                yield number, [cell or None for cell in row]
            elif max(len(row), 1) == self.width:
                empty.append(number)
            elif not self._is_filler(text := self.dialect["delimiter"].join(row)):
                raise self._ragged(number, len(row), text)

    def _at_once(self) -> Table | None:
        """Parse on all cores, unless the file could pass the limit or has an uneven row."""
        if self.file.streamed or self.file.unpacked_size > 2 * MAX_CELLS:
            return None
        reading, parsing, converting = self._arrow_options(None)
        if features := self._features_if_all_numbers():
            # Most large files are like this, and holding their numbers as text doubles the cost.
            converting.column_types |= dict.fromkeys(map(str, features), pa.float64())
            converting.null_values = _GAPS
            parsing.newlines_in_values = False
        with suppress(pa.ArrowInvalid), self.file.open_bytes() as stream:
            parsed = arrow_csv.read_csv(stream, reading, parsing, converting)
            numbers = np.arange(len(parsed)) + self.rows_above + 1
            return replace(self.template, columns=parsed.columns, row_numbers=numbers)
        return None

    def _features_if_all_numbers(self) -> list[int]:
        """The places of the features, if the first rows show only numbers beyond doubt."""
        options, rows = self.file.options, self.first_rows[:20]
        if options.categorical or options.decimal or self.dialect["delimiter"] == ";":
            return []
        if any(len(row) != self.width or not (row[0] and row[-1]) for row in rows):
            return []
        outline = replace(self.template, columns=[None] * self.width)
        target = outline.find(options.target or "-1", "dataset.target")
        features = [place for place in range(self.width) if place != target]
        with suppress(ValueError):
            np.array([row[at] for row in rows for at in features if row[at] not in _GAPS], float)
            return features
        return []

    def _in_order(self) -> Iterator[Table]:
        """Parse on one core, where Arrow knows the number of an uneven row."""
        skipped: list[int] = []
        faults: list[Exception] = []

        def on_uneven(row: Any) -> str:
            number = row.number - self.lines_above + self.rows_above
            if self._is_filler(row.text):
                skipped.append(number)
                return "skip"
            faults.append(self._ragged(number, row.actual_columns, row.text))
            return "error"

        last, options = self.rows_above, self._arrow_options(on_uneven)
        try:
            with self.file.open_bytes() as stream, arrow_csv.open_csv(stream, *options) as batches:
                for batch in filter(len, batches):
                    numbers = np.arange(len(batch) + len(skipped)) + last + 1
                    numbers = numbers[~np.isin(numbers, skipped)][: len(batch)]
                    last = numbers[-1]
                    del skipped[: bisect(skipped, last)]
                    columns = pa.Table.from_batches([batch]).columns
                    yield replace(self.template, columns=columns, row_numbers=numbers)
        except pa.ArrowInvalid as error:
            faults.append(UnicodeError() if "invalid UTF8" in str(error) else error)
            raise faults[0] from None

    def _arrow_options(self, on_uneven: Callable[[Any], str] | None) -> tuple[Any, Any, Any]:
        names = [str(place) for place in range(self.width)]
        reading = arrow_csv.ReadOptions(
            use_threads=on_uneven is None,
            block_size=int(np.clip(500 * max(map(len, self.file.head)), 2**21, 4 * MAX_LINE)),
            skip_rows=self.lines_above,
            column_names=names,
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=self.dialect["delimiter"],
            quote_char=self.dialect["quotechar"],
            escape_char=self.dialect["escapechar"] or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_uneven,
        )
        converting = arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        )
        return reading, parsing, converting

    def _is_filler(self, line: str) -> bool:
        return line.strip(f"{self.dialect['delimiter']} \t\r\n\0\x1a\xa0") in ("", _FENCE)

    def _ragged(self, number: int, found: int, text: str) -> UserError:
        return UserError(
            f"{self.file.name}, row {number} has {counted(found, 'field')} where the table has "
            f"{self.width} ({quoted(text)}); correct the row, or set dataset.delimiter or "
            "dataset.skip_rows"
        )


def _dialect(file: DataFile) -> Dialect:
    lines = [line.replace("\0", "") for line in file.head[file.options.skip_rows or 0 :]]
    lines = [line for line in lines if line.strip() and not line.startswith(_FENCE)]
    count = max(3, sum(np.cumsum([len(line) for line in lines]) < 8_000))
    given = file.options.delimiter
    delimiters = [given] if given else [",", ";", "\t", "|", " "]
    found = clevercsv.Detector().detect("".join(lines[:count])[:200_000], delimiters)
    if found is None and not given and any(mark in "".join(lines) for mark in ",;\t|"):
        raise UserError(f"the separator in {file.name} is ambiguous; set dataset.delimiter")
    return {
        "delimiter": given or (found and found.delimiter) or ",",
        "quotechar": "'" if found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
    }


def _records(lines: Iterable[str], dialect: Dialect) -> Any:
    if dialect["delimiter"] == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, skipinitialspace=True, **dialect)


def _check_quotes_closed(table: Table) -> None:
    """A quote left open in the last column swallows the rest of the file without an error."""
    lines = str(table.columns[-1][-1].as_py()).splitlines()[1:]
    mark, separators = str(table.delimiter), len(table.columns) - 1
    if lines and all(line.count(mark) >= separators for line in lines if line.strip()):
        raise UserError(
            f"{table.source}, row {table.row_numbers[-1]} opens a quote that is never closed; "
            "close or remove it"
        )
