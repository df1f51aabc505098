"""Parquet, through Arrow."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from svmlab.data.formats.datafile import DataFile
from svmlab.data.limits import check_bytes, check_shape
from svmlab.data.numerals import is_numeric_type
from svmlab.data.table import BATCH_CELLS, Table
from svmlab.data.text import Cells, as_text


def read(file: DataFile) -> Iterator[Table]:
    with (
        file.open_raw() as raw,
        pq.ParquetFile(raw, pre_buffer=False, buffer_size=2**20) as parquet,
    ):
        metadata, schema = parquet.metadata, parquet.schema_arrow
        if not file.streamed:
            check_shape(file.name, metadata.num_rows, metadata.num_columns)
            groups = map(metadata.row_group, range(metadata.num_row_groups))
            check_bytes(file.name, sum(group.total_byte_size for group in groups))
        # pandas stores a frame's unnamed index as a last column, where the label is expected.
        names = [name for name in schema.names if not name.startswith("__index_level_")]
        first = 1
        for batch in parquet.iter_batches(max(BATCH_CELLS // len(schema), 500), columns=names):
            columns = [_plain(cells) for cells in pa.Table.from_batches([batch]).columns]
            yield Table(file.name, batch.schema.names, columns, first + np.arange(len(batch)))
            first += len(batch)


def _plain(cells: Cells) -> Cells:
    """Numbers and declared categories keep their types; all else is read as text."""
    if is_numeric_type(cells) or pa.types.is_dictionary(cells.type):
        return cells
    if pa.types.is_timestamp(cells.type):
        return as_text(cells.cast(pa.timestamp(cells.type.unit)))
    if pa.types.is_duration(cells.type):
        return cells.cast(pa.int64())
    try:
        return as_text(cells)
    except pa.ArrowException:  # lists, structures and bytes
        texts = [None if value is None else str(value) for value in cells.to_pylist()]
        return pa.chunked_array([texts], pa.string())
