"""Labelled rows from any source, and the record of how they were read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypedDict

import numpy as np
import pandas as pd
from scipy import sparse

from svmlab.data.columns import Column, number_columns
from svmlab.errors import UserError

FORMAT_VERSION = 1
Rows: TypeAlias = pd.DataFrame | sparse.csr_array


class Reading(TypedDict):
    """What it takes to read another file as the training file was read. Plain JSON data."""

    format_version: int
    columns: list[Column] | None  # None for sparse rows, whose columns are all numbers
    n_features: int
    first_index: int  # of the first feature in LIBSVM format
    target: Column
    classes: list[Any]
    header: list[str] | None  # all of the file's columns, in order
    named: bool  # whether the names are the user's own
    encoding: str | None
    decimal: str
    date_format: str | None
    missing: list[str]
    case_sensitive: bool | None


@dataclass(frozen=True)
class Dataset:
    source: str
    X: Rows
    y: np.ndarray
    reading: Reading
    left_out: dict[str, str] = field(default_factory=dict)  # the reason, by column
    notes: Sequence[str] = ()
    test: tuple[Rows, np.ndarray] | None = None


def numeric_reading(X: Rows, y: np.ndarray, first_index: int = 1) -> Reading:
    """The record for rows that are numbers alone and came without a header."""
    names = None if sparse.issparse(X) else list(X.columns)
    return Reading(
        format_version=FORMAT_VERSION,
        columns=None if names is None else number_columns(names),
        n_features=X.shape[1],
        first_index=first_index,
        target=Column(name="label", kind="category"),
        classes=np.unique(y).tolist(),
        header=None if names is None else [*names, "label"],
        named=False,
        encoding=None,
        decimal="point",
        date_format=None,
        missing=[],
        case_sensitive=None,
    )


def numbered_names(count: int, first_index: int = 1) -> list[str]:
    return [f"x{index}" for index in range(first_index, first_index + count)]


def feature_names(reading: Reading) -> list[str]:
    if reading["columns"] is None:
        return numbered_names(reading["n_features"], reading["first_index"])
    return [column["name"] for column in reading["columns"]]


def check_version(record: Any, what: str) -> None:
    found = record.get("format_version")
    if found != FORMAT_VERSION:
        raise UserError(
            f"{what} has format version {found}, and this svmlab reads version "
            f"{FORMAT_VERSION}; upgrade svmlab, or make it again"
        )
