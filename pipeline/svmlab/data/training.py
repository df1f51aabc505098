"""Read a training table: find the target, leave out what cannot teach, and type the rest."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pyarrow as pa

from svmlab.data import labels
from svmlab.data.batches import converter_for
from svmlab.data.columns import Column, Converter, frame
from svmlab.data.dataset import FORMAT_VERSION, Dataset, Reading
from svmlab.data.formats import read_tables
from svmlab.data.formats.datafile import DataFile
from svmlab.data.inference import Inferred, infer
from svmlab.data.limits import check_shape
from svmlab.data.options import Options
from svmlab.data.table import Table, concatenate, is_blank
from svmlab.data.text import as_text, is_among, key
from svmlab.data.wording import counted, listed, quoted
from svmlab.errors import UserError

_ROWS_FOR_THREADS = 50_000
_TOTALS = {"total", "totals", "total:", "grand total", "sum"}


def read_training_table(file: DataFile, file_format: str) -> Dataset:
    options = file.options
    table = _read_whole(file, file_format)
    names = table.names()
    place = _target_place(table, options)
    categorical = {table.find(name, "dataset.categorical") for name in options.categorical}
    target = Column(name=names[place], kind="category", literal=place in categorical)
    table = with_labels(_without_totals(table), place, target, options)
    converter = converter_for(table, options)
    y, notes = labels.read_labels(target, table.columns[place], converter, options.case_sensitive)
    features, left_out = _features(table, place, categorical, converter, options)
    columns = [feature.column for feature in features]
    reading = Reading(
        format_version=FORMAT_VERSION,
        columns=columns,
        n_features=len(columns),
        first_index=1,
        target=target,
        classes=np.unique(y).tolist(),
        header=names,
        named=table.header is not None,
        encoding=table.encoding,
        decimal=converter.decimal,
        date_format=options.date_format,
        missing=list(options.missing),
        case_sensitive=options.case_sensitive,
    )
    X = frame(columns, [feature.values for feature in features])
    notes += ["Read numbers with a decimal comma."] * (converter.decimal == "comma")
    return Dataset(file.name, X, y, reading, left_out, [*table.notes, *notes])


def with_labels(table: Table, place: int, target: Column, options: Options) -> Table:
    """Leave out the rows without a label, and say so."""
    converter = Converter(table.source, table.row_numbers, missing=options.missing)
    labels.check_not_measured(target, table.columns[place], converter)
    labelled = labels.is_labelled(target, table.columns[place], converter)
    if not labelled.any():
        raise UserError(
            f"the target {quoted(target['name'])} in {table.source} is empty; "
            "fill it in, or choose the label column with dataset.target"
        )
    notes = unlabelled_note(table.source, table.row_numbers[~labelled])
    return replace(table.where(labelled), notes=[*table.notes, *notes])


def unlabelled_note(source: str, row_numbers: np.ndarray) -> list[str]:
    if len(row_numbers) == 0:
        return []
    count = counted(len(row_numbers), "row")
    return [f"Left out {count} of {source} without a label, from row {row_numbers[0]}."]


def _read_whole(file: DataFile, file_format: str) -> Table:
    tables, rows = [], 0
    for table in read_tables(file, file_format):
        tables.append(table)
        check_shape(file.name, rows := rows + len(table), len(table.columns))
    return concatenate(tables).without_padding()


def _target_place(table: Table, options: Options) -> int:
    if len(table.columns) < 2:
        raise UserError(
            f"{table.source} has only one column, {quoted(table.names()[0])}, and needs features "
            "and a label; if it has more, set dataset.delimiter or dataset.format"
        )
    return table.find(options.target or "-1", "dataset.target")


def _without_totals(table: Table) -> Table:
    """Leave out a last row that starts with "Total", unless other rows do too."""
    first = next(cells for cells in table.columns if not is_blank(cells[-1:])[0])
    if key(str(first[-1].as_py())) not in _TOTALS or is_among(as_text(first), _TOTALS).sum() > 1:
        return table
    note = f"Left out the totals in row {table.row_numbers[-1]}."
    kept = np.arange(len(table)) < len(table) - 1
    return replace(table.where(kept), notes=[*table.notes, note])


def _features(
    table: Table, target: int, categorical: set[int], converter: Converter, options: Options
) -> tuple[list[Inferred], dict[str, str]]:
    """The columns to learn from, and the reason for leaving out each of the others."""
    names = table.names()
    drop = {table.find(name, "dataset.drop") for name in options.drop}
    keep = {table.find(name, "dataset.keep") for name in options.keep}
    if clash := drop & (keep | {target}):
        raise UserError(
            f"dataset.drop lists {listed(names[place] for place in sorted(clash))}, which is "
            "the target or in dataset.keep; take it out of one"
        )

    def read(place: int) -> Inferred:
        category = Column(name=names[place], kind="category", literal=True)
        if place in drop:
            return Inferred(category, None, "in dataset.drop")
        if place in categorical:
            return Inferred(category, converter.convert(category, table.columns[place]))
        is_index = place == 0 and table.header is not None and not table.header[0].strip()
        return infer(names[place], table.columns[place], converter, place in keep, is_index)

    places = [place for place in range(len(names)) if place != target]
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        inferred = list((pool.map if len(table) > _ROWS_FOR_THREADS else map)(read, places))
    features = [each for each in inferred if each.flaw is None]
    left_out = {each.column["name"]: each.flaw for each in inferred if each.flaw}
    if not features:
        reasons = ", ".join(f"{quoted(name)}: {why}" for name, why in list(left_out.items())[:5])
        raise UserError(
            f"no column of {table.source} is left to learn from ({reasons}); "
            "list those to use in dataset.keep"
        )
    return features, left_out
