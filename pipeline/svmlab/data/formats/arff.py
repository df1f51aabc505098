"""Weka's ARFF, through liac-arff."""

import re
from collections.abc import Iterable, Iterator

import arff
import numpy as np
import pyarrow as pa

from svmlab.data.formats.datafile import DataFile
from svmlab.data.table import Table, in_batches
from svmlab.errors import UserError

# liac-arff has no dates, and it cuts the fractions off what is declared an integer.
_DECLARATION = r"""(?i)^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)"""
_RETYPED = ((_DECLARATION + r"date\b.*", r"\1string"), (_DECLARATION + r"integer\b", r"\1real"))


class _Lines:
    """The file's lines as the parser needs them, and the number of the last one given."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = enumerate(lines, 1)
        self.number = 0
        self.text = ""

    def __iter__(self) -> Iterator[str]:
        for self.number, self.text in self.lines:  # noqa: B020
            line = self.text.strip()
            if line.startswith("@"):
                line = line.replace("\t", " ")
                for pattern, replacement in _RETYPED:
                    line = re.sub(pattern, replacement, line)
            yield line


def read(file: DataFile) -> Iterator[Table]:
    with file.open_text() as text:
        lines = _Lines(text)
        try:
            content = arff.load(iter(lines), return_type=arff.DENSE_GEN)
            names, declared = zip(*content["attributes"], strict=True)
            template = Table(file.name, names, [], np.empty(0), file.notes, file.encoding)
            rows = ((lines.number, row) for row in content["data"])
            yield from in_batches(template, rows, [_arrow_type(kind) for kind in declared])
        except UnicodeError:
            raise
        except (arff.ArffException, ValueError) as error:
            raise UserError(
                f"{file.name}, row {lines.number} is not valid ARFF ({type(error).__name__}: "
                f"{lines.text.strip()[:200]!r}); correct the row or its @attribute line"
            ) from None


def _arrow_type(declared: str | list[str]) -> pa.DataType:
    if isinstance(declared, list):
        return pa.dictionary(pa.int32(), pa.string())
    return pa.string() if declared == "STRING" else pa.float64()
