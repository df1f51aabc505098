"""A file on disk as bytes or text, compressed or not."""

import codecs
import csv
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import chardet
import pyarrow as pa

from svmlab.data import limits
from svmlab.data.options import Options
from svmlab.data.settings import check_file
from svmlab.errors import UserError

_COMPRESSIONS = {b"\x1f\x8b\x08": "gzip", b"BZh": "bz2", b"\x28\xb5\x2f": "zstd"}
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"]
_HEAD_LINES = 200
_BLOCK = 2**20


class DataFile:
    """A file and the options to read it with. One that is `streamed` may be of any length."""

    def __init__(self, path: str | Path, options: Options, streamed: bool = False) -> None:
        self.path = Path(path)
        self.name = self.path.name
        self.options = options
        self.streamed = streamed
        check_file(self.path)
        with self.path.open("rb") as file:
            self.signature = file.read(4)

    def open_raw(self) -> pa.NativeFile:
        return pa.OSFile(os.fsencode(self.path))

    def open_bytes(self, raw: pa.NativeFile | None = None) -> pa.NativeFile:
        compression = _COMPRESSIONS.get(self.signature[:3])
        return pa.input_stream(self.open_raw() if raw is None else raw, compression=compression)

    def open_text(self) -> io.TextIOWrapper:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(self.open_bytes(), encoding)

    @cached_property
    def encoding(self) -> str:
        sample = self._survey[1]
        if self.options.encoding:
            return self.options.encoding.removesuffix("-sig")
        known = self.options.known_encoding
        pages = [known] if known and known not in _UNICODE else _CODE_PAGES
        found = chardet.detect(sample, include_encodings=_UNICODE + pages)
        if found["encoding"] is None:
            raise UserError(
                f"{self.name} is not CSV, Excel, Parquet, ARFF or LIBSVM data in a known "
                "encoding; unpack or convert it, or set dataset.encoding"
            )
        return codecs.lookup(found["encoding"]).name.removesuffix("-sig").replace("ascii", "utf-8")

    @property
    def notes(self) -> list[str]:
        if self.options.encoding or self.encoding in _UNICODE:
            return []
        return [
            f"Read {self.name} as {self.encoding}; if letters look wrong, set dataset.encoding."
        ]

    @cached_property
    def head(self) -> list[str]:
        """The first lines, enough to show the format and the layout."""
        lines: list[str] = []
        size, wanted = 0, _HEAD_LINES + (self.options.skip_rows or 0)
        with self.reading(), self.open_text() as text:
            while wanted and (size < _BLOCK or len(lines) < 10):
                if not (line := text.readline(limits.MAX_LINE)):
                    break
                if len(line) == limits.MAX_LINE:
                    raise UserError(
                        f"{self.name} has a line past the limit of {limits.MAX_LINE:,} "
                        "characters; give a file with one row on each line"
                    )
                lines.append(line)
                size += len(line)
                wanted -= bool(line.strip()) and line[0] not in "#%"
        return lines

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn the faults of a damaged or misdeclared file into one line."""
        try:
            yield
        except UnicodeError:
            raise UserError(
                f"{self.name} is not all in {self.encoding}; set dataset.encoding, "
                "or save it as UTF-8"
            ) from None
        except (OSError, csv.Error, pa.ArrowException) as error:
            raise self.damaged(error) from None

    def damaged(self, error: Exception) -> UserError:
        reason = " ".join(str(error).split())[:200]
        return UserError(f"{self.name} cannot be read ({reason}); export it again")

    def check_size(self, packed: int, unpacked: int) -> None:
        limits.check_unpacked(self.name, packed, unpacked)
        if not self.streamed:
            limits.check_bytes(self.name, unpacked)

    @property
    def unpacked_size(self) -> int:
        return self._survey[0]

    @cached_property
    def _survey(self) -> tuple[int, bytes]:
        """The unpacked size, checked as it grows, and a part that shows the encoding."""
        telling, size = b"", 0
        with self.open_raw() as raw, self.open_bytes(raw) as stream:
            start = block = stream.read(_BLOCK)
            while block:
                self.check_size(raw.tell(), size := size + len(block))
                if not telling and not block.isascii():
                    telling = block
                block = stream.read(_BLOCK)
                if len(telling) == _BLOCK:  # its last word goes on in this block
                    telling += re.split(rb"[\0-?]", block, maxsplit=1)[0] + b" "
        if b"\0" in start[:100]:  # UTF-16, or no text at all
            return size, start[:1000]
        # Thousands of digits and repeats would drown the few words that tell code pages apart.
        words = dict.fromkeys(re.findall(rb"[@-\xff]+", telling))
        plain = [word for word in words if word.isascii()][:20]
        return size, b" ".join([*plain, *(word for word in words if not word.isascii()), b""])
