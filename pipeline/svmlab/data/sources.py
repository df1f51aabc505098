"""Make or read the data set that the settings name, with its test file if it has one."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from svmlab.data.batches import Batch, batches_of, informed, trained_labels
from svmlab.data.catalog import DATASETS
from svmlab.data.columns import Column, Converter
from svmlab.data.dataset import Dataset, Rows, numbered_names, numeric_reading
from svmlab.data.formats import format_of, libsvm
from svmlab.data.formats.datafile import DataFile
from svmlab.data.labels import read_labels
from svmlab.data.limits import check_shape
from svmlab.data.options import Options
from svmlab.data.split import take_rows
from svmlab.data.table import Table, concatenate
from svmlab.data.training import read_training_table, unlabelled_note, with_labels
from svmlab.data.wording import listed, quoted
from svmlab.errors import UserError


def load(settings: dict[str, Any]) -> Dataset:
    """Load from settings that `resolve_settings` returned."""
    arguments = dict(settings)
    name = arguments.pop("name")
    if DATASETS[name].make is not None:
        return _make(name, arguments)
    path, test_path = arguments.pop("path"), arguments.pop("test_path", None)
    file = DataFile(path, Options(**arguments))
    file_format = format_of(file)
    if file_format == "libsvm":
        return _read_libsvm(file, test_path)
    dataset = read_training_table(file, file_format)
    pa.default_memory_pool().release_unused()  # Arrow would hold on to the parsed cells' memory
    if test_path is None:
        return dataset
    test_file = DataFile(test_path, informed(file.options, dataset.reading), streamed=True)
    batches, rows = [], 0
    for batch in batches_of(test_file, dataset.reading):
        batches.append(batch)
        check_shape(test_file.name, rows := rows + batch.X.shape[0], batch.X.shape[1])
    return _with_test(dataset, test_file.name, batches)


def _make(name: str, arguments: dict[str, Any]) -> Dataset:
    make = DATASETS[name].make
    assert make is not None
    try:
        X, y = make(**arguments)
    except ValueError as error:
        raise UserError(f"dataset={name} refuses its settings: {error}") from None
    if len(np.unique(y)) < 2:
        raise UserError(f"dataset={name} drew only one class; raise dataset.n_samples")
    X = X.astype(np.float64) if isinstance(X, pd.DataFrame) else _numbered(X)
    y = np.asarray(y)
    y = y.astype(np.int64 if y.dtype.kind in "iu" else str)
    return Dataset(name, X, y, numeric_reading(X, y))


def _numbered(X: np.ndarray, first_index: int = 1) -> pd.DataFrame:
    names = numbered_names(X.shape[1], first_index)
    return pd.DataFrame(X, columns=names, dtype=np.float64, copy=False)


def _read_libsvm(file: DataFile, test_path: str | None) -> Dataset:
    options = file.options
    if options.drop or options.keep or options.target not in (None, "0", "label"):
        raise UserError(
            f"{file.name} is in LIBSVM format, where the label comes first and all features are "
            "used; leave out dataset.target, dataset.drop and dataset.keep"
        )
    files = [file, DataFile(test_path, options)] if test_path else [file]
    parts = [list(libsvm.read(each)) for each in files]
    matrices = [rows.X for part in parts for rows in part]
    first = 0 if any(X.nnz and X.indices.min() == 0 for X in matrices) else 1
    width = max(max(X.shape[1] for X in matrices) - first, 1)
    blocks = [sparse.vstack([libsvm.fit_width(r.X, first, width) for r in part]) for part in parts]
    tables = [concatenate([rows.labels for rows in part]) for part in parts]
    # The format also carries data that is not sparse at all, which is scaled like any table.
    if blocks[0].nnz > 0.5 * blocks[0].shape[0] * width:
        blocks = [_numbered(block.toarray(), first) for block in blocks]
    dataset = _labelled_sparse(blocks[0], tables[0], first, options)
    if test_path is None:
        return dataset
    name, numbers = Path(test_path).name, tables[1].row_numbers
    y = trained_labels(tables[1].columns[0], Converter(name, numbers), dataset.reading)
    return _with_test(dataset, name, [Batch(blocks[1], y, numbers)])


def _labelled_sparse(X: Rows, table: Table, first_index: int, options: Options) -> Dataset:
    target = Column(name="label", kind="category", literal=bool(options.categorical))
    kept = with_labels(table, 0, target, options)
    converter = Converter(table.source, kept.row_numbers)
    y, notes = read_labels(target, kept.columns[0], converter, options.case_sensitive)
    X = take_rows(X, np.searchsorted(table.row_numbers, kept.row_numbers))
    reading = numeric_reading(X, y, first_index)
    reading.update({"target": target, "case_sensitive": options.case_sensitive})
    return Dataset(table.source, X, y, reading, notes=[*kept.notes, *notes])


def _with_test(dataset: Dataset, source: str, batches: list[Batch]) -> Dataset:
    if sparse.issparse(batches[0].X) != sparse.issparse(dataset.X):
        raise UserError(f"{source} is in LIBSVM format and {dataset.source} is not; convert one")
    y = np.concatenate([[] if batch.y is None else batch.y for batch in batches])
    labelled = pd.notna(y)
    if not labelled.any():
        raise UserError(
            f"{source} has no labels in a column {quoted(dataset.reading['target']['name'])}; "
            "a test file needs them, and `svmlab predict` takes a file without"
        )
    X = batches[0].X if len(batches) == 1 else pd.concat([batch.X for batch in batches])
    numbers = np.concatenate([batch.row_numbers for batch in batches])
    notes = [*batches[0].notes, *unlabelled_note(source, numbers[~labelled])]
    notes += _unseen_note(dataset, source, y[labelled])
    y = y[labelled].astype(np.int64 if dataset.y.dtype.kind == "i" else str)
    test = take_rows(X, np.flatnonzero(labelled)), y
    return replace(dataset, test=test, notes=[*dataset.notes, *notes])


def _unseen_note(dataset: Dataset, source: str, y: np.ndarray) -> list[str]:
    """Test labels that training lacks count as errors, unless they are another coding."""
    classes, found = dataset.reading["classes"], set(y)
    unseen = sorted(found - set(classes), key=str)
    other_type = any(isinstance(label, str) != isinstance(classes[0], str) for label in unseen)
    if other_type or len(unseen) == len(found) or (unseen and len(found) == len(classes) == 2):
        raise UserError(
            f"{source} has the labels {listed(unseen)} where {dataset.source} has "
            f"{listed(classes)}; use the same labels in both"
        )
    return [f"Only {source} has the labels {listed(unseen)}: they count as errors."] * bool(unseen)
