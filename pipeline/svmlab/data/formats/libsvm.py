"""LIBSVM's sparse text format, through scikit-learn."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from svmlab.data.formats import no_rows
from svmlab.data.formats.datafile import DataFile
from svmlab.data.limits import MAX_SPARSE_FEATURES
from svmlab.data.table import Table
from svmlab.data.wording import quoted
from svmlab.errors import UserError

_BATCH_BYTES = 2**21


@dataclass(frozen=True)
class SparseRows:
    """Rows whose column j holds index j, and their labels as a table of one column."""

    X: sparse.csr_array
    labels: Table


def read(file: DataFile) -> Iterator[SparseRows]:
    lines_read, found = 0, False
    with file.reading(), file.open_text() as text:
        while lines := text.readlines(_BATCH_BYTES):
            numbered = enumerate((line.partition("#")[0].strip() for line in lines), lines_read + 1)
            lines_read += len(lines)
            if rows := {number: line for number, line in numbered if line}:
                found = True
                yield _read_rows(file, rows)
    if not found:
        raise no_rows(file)


def fit_width(X: sparse.csr_array, first_index: int, width: int) -> sparse.csr_array:
    """Cut or pad the rows to `width` features, the first of which has `first_index`."""
    X = X[:, first_index : first_index + width]
    indices, pointers = X.indices.astype(np.int32), X.indptr.astype(np.int32)
    return sparse.csr_array((X.data, indices, pointers), shape=(X.shape[0], width))


def _read_rows(file: DataFile, rows: dict[int, str]) -> SparseRows:
    labels, pairs = zip(*map(_split_label, rows.values()), strict=True)
    try:
        X = _parse(labels, pairs)
    except ValueError:
        raise _first_fault(file, rows) from None
    column = pa.chunked_array([labels], pa.string())
    return SparseRows(X, Table(file.name, ["label"], [column], np.array(list(rows))))


def _split_label(line: str) -> tuple[str, str]:
    """Labels are read as a table's are, so they may be words, or absent."""
    label = line.split(None, 1)[0]
    return ("", line) if ":" in label else (label, line[len(label) :])


def _parse(labels: Sequence[str], pairs: Sequence[str]) -> sparse.csr_array:
    content = io.BytesIO("".join(f"0 {row}\n" for row in pairs).encode())
    try:
        X = load_svmlight_file(content, zero_based=True)[0]
    except OverflowError:
        X = None
    if X is None or X.shape[1] > MAX_SPARSE_FEATURES + 1:
        raise ValueError(f"an index is past the limit of {MAX_SPARSE_FEATURES:,}")
    if not np.isfinite(X.data).all():
        raise ValueError("a value is infinite or NaN")
    if any("," in label for label in labels):
        raise ValueError("a row may have only one label")
    return sparse.csr_array(X)


def _first_fault(file: DataFile, rows: dict[int, str]) -> UserError:
    for number, line in rows.items():
        try:
            _parse(*zip(_split_label(line), strict=True))
        except ValueError as error:
            return UserError(
                f"{file.name}, row {number} is not 'label index:value ...' ({quoted(line)}: "
                f"{str(error)[:100]}); correct the row, or set dataset.format"
            )
    raise AssertionError("the rows fail together but not singly")
