"""Read another file as the training file was read, a bounded number of rows at a time."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from svmlab.data.catalog import READING_KEYS
from svmlab.data.columns import Converter, frame, number_columns
from svmlab.data.dataset import Reading, Rows, check_version, feature_names
from svmlab.data.formats import format_of, libsvm, read_tables
from svmlab.data.formats.datafile import DataFile
from svmlab.data.labels import spell_as_trained
from svmlab.data.numerals import decimal_evidence
from svmlab.data.options import Options
from svmlab.data.settings import check_keys
from svmlab.data.table import Table, is_blank
from svmlab.data.text import Cells, locate
from svmlab.data.wording import listed, quoted, suggestion
from svmlab.errors import UserError

_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Batch:
    """Raw rows for a fitted preprocessor, with their labels if the file has the target."""

    X: Rows
    y: np.ndarray | None
    row_numbers: np.ndarray
    notes: Sequence[str] = ()  # on how the file was read


def read_batches(
    path: str | Path, reading: Reading, overrides: Mapping[str, Any] | None = None
) -> Iterator[Batch]:
    """Yield every row of a file in order. `overrides` are settings of `dataset=file`."""
    check_version(reading, "the model's record of its training file")
    options = Options(**check_keys(overrides or {}, READING_KEYS, "reading a file to predict"))
    options = replace(informed(options, reading), keep_empty_rows=True)
    yield from batches_of(DataFile(path, options, streamed=True), reading)


def informed(options: Options, reading: Reading) -> Options:
    """The options for a later file, with what the training file showed."""
    return replace(
        options,
        known_names=reading["header"] or (),
        known_encoding=reading["encoding"],
        known_headless=not reading["named"],
        missing=[*reading["missing"], *options.missing],
    )


def batches_of(file: DataFile, reading: Reading) -> Iterator[Batch]:
    file_format = format_of(file)
    if file_format == "libsvm":
        return _sparse_batches(file, reading)
    if file_format == "csv" and _holds_the_only_feature(file, reading):
        # Its commas and spaces belong to the values.
        file = DataFile(file.path, replace(file.options, delimiter=_NO_DELIMITER), file.streamed)
    return _table_batches(file, file_format, reading)


def converter_for(table: Table, options: Options, trained: Reading | None = None) -> Converter:
    """Settle the decimal mark: by the setting, by the file's numbers, or as in training."""
    decimal, doubtful = decimal_evidence([] if options.decimal else table.columns)
    decimal = options.decimal or decimal
    if decimal is None and trained is not None:
        decimal = trained["decimal"]
    # 1.234 is taken at face value, but for a semicolon file, where it may well be 1234.
    doubtful = [text for text in doubtful if "," in text or table.delimiter == ";"]
    if decimal is None and doubtful:
        raise UserError(
            f"{quoted(doubtful[0])} in {table.source} may have a decimal mark or a thousands "
            "separator; set dataset.decimal=point or dataset.decimal=comma"
        )
    date_format = options.date_format or (trained["date_format"] if trained else None)
    return Converter(
        table.source, table.row_numbers, decimal or "point", date_format, options.missing
    )


def trained_labels(cells: Cells, converter: Converter, reading: Reading) -> np.ndarray:
    return spell_as_trained(
        reading["target"], cells, converter, reading["classes"], reading["case_sensitive"]
    )


def _holds_the_only_feature(file: DataFile, reading: Reading) -> bool:
    if reading["n_features"] > 1 or file.options.delimiter or file.options.skip_rows:
        return False
    return locate(feature_names(reading), [file.head[0].strip().strip('"')]) == [0]


def _table_batches(file: DataFile, file_format: str, reading: Reading) -> Iterator[Batch]:
    columns = reading["columns"] or number_columns(feature_names(reading))
    if file.options.date_format:
        columns = [column | {"day_first": None} for column in columns]
    tables = read_tables(file, file_format)
    first = next(tables)
    *places, target = _places(first, reading)
    settled = converter_for(first, file.options, reading)
    for table in chain([first], tables):
        converter = replace(settled, row_numbers=table.row_numbers)
        cells = [table.columns[place] for place in places if place is not None]
        X = frame(columns, list(map(converter.convert, columns, cells)))
        y = None if target is None else trained_labels(table.columns[target], converter, reading)
        yield Batch(X, y, table.row_numbers, table.notes)


def _sparse_batches(file: DataFile, reading: Reading) -> Iterator[Batch]:
    if any(column["kind"] != "number" for column in reading["columns"] or ()):
        raise UserError(
            f"{file.name} is in LIBSVM format, which cannot hold the model's text and date "
            "columns; give a table with the training file's columns"
        )
    for rows in libsvm.read(file):
        numbers, cells = rows.labels.row_numbers, rows.labels.columns[0]
        if rows.X[:, : reading["first_index"]].nnz:
            raise UserError(
                f"{file.name} counts its features from 0 and the training file from 1; "
                "write both the same way"
            )
        X = libsvm.fit_width(rows.X, reading["first_index"], reading["n_features"])
        yield Batch(X, trained_labels(cells, Converter(file.name, numbers), reading), numbers)


def _places(table: Table, reading: Reading) -> list[int | None]:
    """Where the table has each feature and, last, the target."""
    wanted = [*feature_names(reading), reading["target"]["name"]]
    names = table.names()
    places = locate(wanted, names)
    if not table.header or (not reading["named"] and places[:-1].count(None) == len(wanted) - 1):
        return locate(wanted, _names_by_position(table, reading["header"] or wanted, wanted[-1]))
    if absent := [name for name, at in zip(wanted[:-1], places, strict=False) if at is None]:
        spare = [name for place, name in enumerate(names) if place not in places]
        hint = suggestion(absent[0], spare) if spare else ""
        raise UserError(
            f"{table.source} has no column {listed(absent)}, which the model was trained on; "
            + (f"add it or correct its name ({hint})" if hint.endswith("?") else "add it")
        )
    return places


def _names_by_position(table: Table, trained: list[str], target: str) -> list[str]:
    """A table without names has the training file's columns, with or without the target."""
    width = len(table.columns)
    ends_empty = is_blank(table.columns[-1]).all()
    if width == len(trained) + 1 and ends_empty:
        return trained
    if width == len(trained) and (not ends_empty or trained[-1] == target):
        return trained
    if width == len(trained) - 1:
        return [name for name in trained if name != target]
    raise UserError(
        f"the {width - ends_empty} filled columns of {table.source} cannot be matched by position "
        f"to the training file's {len(trained)}; add a header with the names {listed(trained)}"
    )
