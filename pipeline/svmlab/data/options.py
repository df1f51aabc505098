"""What the user, or the training file, says about how to read a file."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The settings of `dataset=file`; None means that the file decides."""

    target: str | None = None
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: Sequence[str] = ()
    format: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    skip_rows: int | None = None
    header: bool | None = None
    decimal: str | None = None
    date_format: str | None = None
    case_sensitive: bool | None = None

    # Not settings: what the training file showed, when a later file is read.
    known_names: Sequence[str] = ()
    known_encoding: str | None = None
    known_headless: bool = False
    keep_empty_rows: bool = False  # predictions must line up with the file's rows
