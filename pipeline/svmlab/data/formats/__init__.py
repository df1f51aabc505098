"""One reader for each file format. All but LIBSVM's yield tables."""

import re
from collections.abc import Iterator
from importlib import import_module

from svmlab.data.formats.datafile import DataFile
from svmlab.data.table import Table
from svmlab.errors import UserError

_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_LIBSVM_LINE = re.compile(r"(?:[^\s,;]+\s+)?(?:qid:\d+\s+)?\d+:[^\s,;:]+(?:\s+\d+:\S+)*\s*(?:#|$)")


def format_of(file: DataFile) -> str:
    """The format that the content shows, whatever the file is called."""
    if declared := file.options.format or _SIGNATURES.get(file.signature):
        return declared
    lines = [line.strip() for line in file.head if line.strip() and line[0] not in "#%"]
    if not lines and not any(line.strip() for line in file.head):
        raise UserError(f"{file.name} is empty; export it again")
    if any(line.lower().startswith(("@relation", "@attribute")) for line in lines[:2]):
        return "arff"
    # A row of zeros is a label alone in LIBSVM format, and "name 12:30" is a row of a table.
    telling = [line[:1000].rpartition(" ")[0] if len(line) > 1000 else line for line in lines]
    telling = [line for line in telling if len(line.split()) > 1 or ":" in line][:1]
    return "libsvm" if telling and _LIBSVM_LINE.match(telling[0]) else "csv"


def read_tables(file: DataFile, file_format: str) -> Iterator[Table]:
    """Yield the file's rows in order, and refuse a file with none."""
    reader = import_module(f"{__name__}.{'delimited' if file_format == 'csv' else file_format}")
    found = False
    with file.reading():
        for batch in reader.read(file):
            if len(table := batch if file.options.keep_empty_rows else batch.without_empty_rows()):
                found = True
                yield table
    if not found:
        raise no_rows(file)


def no_rows(file: DataFile) -> UserError:
    return UserError(f"{file.name} has no rows of data; export it again")
