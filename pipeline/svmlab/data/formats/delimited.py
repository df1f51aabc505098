"""CSV and its kin. CleverCSV works out the dialect, and Arrow parses the rows as text."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import clevercsv
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from svmlab.data.formats.datafile import DataFile
from svmlab.data.formats.layout import Layout, find_layout
from svmlab.data.limits import MAX_LINE, check_shape
from svmlab.data.table import Table, in_batches
from svmlab.data.wording import counted, quoted
from svmlab.errors import UserError

Dialect = dict[str, Any]
_FENCE = "```"


def read(file: DataFile) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    dialect = _dialect(file)
    records = _records(file.head, dialect)
    head = [(row, records.line_num) for row in records]
    layout = find_layout([row for row, _ in head], file.name, file.options)
    if layout.header is not None and len(layout.header) != layout.width:
        layout = replace(layout, width=len(layout.header))
    check_shape(file.name, 1, layout.width)
    if layout.start == len(head):
        return
    notes = file.notes + layout.notes
    template = Table(
        file.name, layout.header, [], np.empty(0), notes, file.encoding, dialect["delimiter"]
    )
    # Arrow cannot skip the spaces that align columns or stand before a quote.
    padding = f"{dialect['delimiter']} {dialect['quotechar']}"
    if dialect["delimiter"] == " " or any(padding in line for line in file.head):
        tables = _read_padded(file, dialect, layout, template)
    else:
        lines_above = head[layout.start - 1][1] if layout.start else 0
        tables = _read_quickly(file, dialect, layout, template, lines_above)
    for table in tables:
        _check_quotes_closed(table)
        yield table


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


def _read_padded(
    file: DataFile, dialect: Dialect, layout: Layout, template: Table
) -> Iterator[Table]:
    def whole_rows(lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        for number, row in islice(enumerate(_records(lines, dialect), 1), layout.start, None):
            if len(row) == layout.width:
                yield number, row
            elif not _is_filler(text := dialect["delimiter"].join(row), dialect):
                raise _ragged(file, number, len(row), layout.width, text)

    with file.open_text() as lines:
        yield from in_batches(template, whole_rows(lines), [pa.string()] * layout.width)


def _read_quickly(
    file: DataFile, dialect: Dialect, layout: Layout, template: Table, lines_above: int
) -> Iterator[Table]:
    skipped: list[int] = []
    ragged: list[UserError] = []

    def on_other_width(row: Any) -> str:
        number = row.number - lines_above + layout.start
        if _is_filler(row.text, dialect):
            skipped.append(number)
            return "skip"
        ragged.append(_ragged(file, number, row.actual_columns, layout.width, row.text))
        return "error"

    names = [str(place) for place in range(layout.width)]
    block = int(np.clip(500 * max(map(len, file.head)), 2**21, 4 * MAX_LINE))
    options = (
        arrow_csv.ReadOptions(
            use_threads=False,  # rows have numbers only when they are parsed in order
            block_size=block,
            skip_rows=lines_above,
            column_names=names,
            encoding=file.encoding,
        ),
        arrow_csv.ParseOptions(
            delimiter=dialect["delimiter"],
            quote_char=dialect["quotechar"],
            escape_char=dialect["escapechar"] or False,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_other_width,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    last = layout.start
    try:
        with file.open_bytes() as stream, arrow_csv.open_csv(stream, *options) as batches:
            for batch in filter(len, batches):
                numbers = np.arange(last + 1, last + 1 + len(batch) + len(skipped))
                numbers = numbers[~np.isin(numbers, skipped)][: len(batch)]
                last = numbers[-1]
                columns = pa.Table.from_batches([batch]).columns
                yield replace(template, columns=columns, row_numbers=numbers)
    except pa.ArrowInvalid as error:
        if "invalid UTF8" in str(error):
            raise UnicodeError from None
        raise ragged[0] if ragged else error from None


def _is_filler(line: str, dialect: Dialect) -> bool:
    return line.strip(f"{dialect['delimiter']} \t\r\n\0\x1a\xa0") in ("", _FENCE)


def _ragged(file: DataFile, number: int, found: int, width: int, text: str) -> UserError:
    return UserError(
        f"{file.name}, row {number} has {counted(found, 'field')} where the table has {width} "
        f"({quoted(text)}); correct the row, or set dataset.delimiter or dataset.skip_rows"
    )


def _check_quotes_closed(table: Table) -> None:
    """A quote left open in the last column swallows the rest of the file without an error."""
    lines = (table.columns[-1][-1].as_py() or "").splitlines()[1:]
    separators = len(table.columns) - 1
    if lines and all(line.count(table.delimiter) >= separators for line in lines if line.strip()):
        raise UserError(
            f"{table.source}, row {table.row_numbers[-1]} opens a quote that is never closed; "
            "close or remove it"
        )
