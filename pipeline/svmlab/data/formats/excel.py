"""Workbooks (xlsx, xls and ods), through calamine."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from svmlab.data.formats.datafile import DataFile
from svmlab.data.formats.layout import find_layout
from svmlab.data.limits import check_shape
from svmlab.data.table import Table
from svmlab.data.text import Cells, key, keys, locate
from svmlab.data.wording import quoted, suggestion
from svmlab.errors import UserError


def read(file: DataFile) -> Iterator[Table]:
    try:
        if zipfile.is_zipfile(file.path):
            _check_archive(file)
        with file.path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as workbook:
            sheet = _choose_sheet(workbook, file)
            several = len(workbook.sheet_names) > 1 and file.options.sheet is None
    except (CalamineError, zipfile.BadZipFile) as error:
        raise file.damaged(error) from None
    rows = sheet.to_python(skip_empty_area=False)
    head = rows[: 200 + (sheet.start or (0, 0))[0] + (file.options.skip_rows or 0)]
    layout = find_layout([[_text(cell) for cell in row] for row in head], file.name, file.options)
    notes = [f"Read the sheet {quoted(sheet.name)}; dataset.sheet picks another."] * several
    if body := rows[layout.start :]:
        columns = [_column(cells) for cells in zip(*body, strict=True)]
        numbers = np.arange(layout.start, len(rows)) + 1
        yield Table(file.name, layout.header, columns, numbers, notes + layout.notes)


def _column(cells: Sequence[object]) -> Cells:
    """Numbers if all the cells are, and otherwise text, as in a CSV export."""
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.chunked_array([[None if cell == "" else cell for cell in cells]], pa.float64())
    return pa.chunked_array([[_text(cell) or None for cell in cells]], pa.string())


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # With a fourth decimal, the point cannot be taken for a thousands separator.
    return re.sub(r"(\.\d{3})$", r"\g<1>0", repr(cell).removesuffix(".0"))


def _check_archive(file: DataFile) -> None:
    """Refuse what would not fit in memory: a sheet is loaded whole, its empty cells too."""
    with zipfile.ZipFile(file.path) as archive:
        if not any(name.startswith(("xl/", "content.xml")) for name in archive.namelist()):
            raise UserError(f"{file.name} is a zip archive, not a workbook; unpack it first")
        unpacked = sum(member.file_size for member in archive.infolist())
        file.check_size(file.path.stat().st_size, unpacked)
        for name in archive.namelist():
            with archive.open(name) as member:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(2000))
            if corner:
                columns = reduce(lambda total, letter: total * 26 + letter - 64, corner[1], 0)
                check_shape(file.name, int(corner[2]), columns)


def _choose_sheet(workbook: CalamineWorkbook, file: DataFile) -> CalamineSheet:
    """The sheet asked for, or the first sizeable one that has the expected columns."""
    names, wanted = workbook.sheet_names, file.options.sheet
    if wanted is not None:
        if (place := locate([wanted], names)[0]) is None:
            remedy = suggestion(wanted, names)
            raise UserError(f"{file.name} has no sheet {quoted(wanted)}; {remedy}")
        return workbook.get_sheet_by_index(place, load_merged_cells=False)
    sheets = [
        workbook.get_sheet_by_index(place, load_merged_cells=False) for place in range(len(names))
    ]
    expected = keys([*file.options.known_names, file.options.target or ""]) - {""}
    sheets = [sheet for sheet in sheets if _names_in_a_row(sheet, expected)] or sheets
    largest = max(sheet.height * sheet.width for sheet in sheets)
    return next(sheet for sheet in sheets if sheet.height * sheet.width >= largest / 5)


def _names_in_a_row(sheet: CalamineSheet, expected: set[str]) -> bool:
    found = (
        {key(cell) for cell in row if isinstance(cell, str)} & expected
        for row in sheet.to_python(nrows=20)
    )
    return any(len(names) > len(expected) / 2 for names in found)
