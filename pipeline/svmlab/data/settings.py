"""Check the `dataset` settings and identify their files, without parsing any data."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from svmlab.data.catalog import DATASETS
from svmlab.data.checks import Check
from svmlab.data.limits import check_bytes
from svmlab.data.wording import quoted, suggestion
from svmlab.errors import UserError

SCALES = ("auto", "none", "standard", "minmax")
PATH_KEYS = ("path", "test_path")
TEXT_KEYS = (*PATH_KEYS, "target", "sheet", "delimiter", "decimal", "date_format")
LIST_KEYS = ("drop", "keep", "categorical", "missing")  # one text, or several


def resolve_settings(dataset: Mapping[str, Any], seed: int) -> dict[str, Any]:
    """Return the settings that a run uses, or refuse them in one line."""
    given = dict(dataset)
    name = given.pop("name", None)
    if name not in DATASETS:
        raise UserError(f"there is no data set {quoted(name)}; {suggestion(name, DATASETS)}")
    source = DATASETS[name]
    if source.generated and given.get("random_state") is None:
        given["random_state"] = seed
    used = check_keys(given, source.keys, f"dataset={name}")
    used |= {key: None for key in source.meaningful_nulls if given.get(key, 0) is None}
    if source.make is None and "path" not in used:
        raise UserError("dataset=file needs a file; add dataset.path=FILE")
    for path in _paths(used):
        check_file(path)
        check_bytes(path.name, path.stat().st_size)
    return {"name": name, **dict(sorted(source.complete(used).items()))}


def check_keys(given: Mapping[str, Any], keys: dict[str, Check], owner: str) -> dict[str, Any]:
    """Check each setting, and leave out those that are not set."""
    used = {}
    for key, value in given.items():
        if key not in keys:
            remedy = suggestion(key, keys) if keys else "it takes none"
            raise UserError(f"{owner} has no setting {quoted(key)}; {remedy}")
        if value is not None and value != []:
            try:
                used[key] = keys[key](value)
            except ValueError as expected:
                raise UserError(f"dataset.{key} must be {expected}, not {quoted(value)}") from None
    return used


def check_file(path: Path) -> None:
    if not os.access(path, os.F_OK):
        nearby = sorted(entry.name for entry in path.parent.glob("*"))
        remedy = suggestion(path.name, nearby) if nearby else "check the folder's name"
        raise UserError(f"there is no file {quoted(path, 300)}; {remedy}")
    if not path.is_file():
        raise UserError(f"{quoted(path, 300)} is a folder or a pipe; give the path of a file")
    if not os.access(path, os.R_OK):
        raise UserError(f"{quoted(path, 300)} may not be read; change its permissions")
    if path.stat().st_size == 0:
        raise UserError(f"{path.name} is empty; export it again")


def source_hash(dataset: Mapping[str, Any]) -> str:
    """SHA-256 over the whole content of the data set's files, whatever their names."""
    combined = hashlib.sha256()
    for path in _paths(dataset):
        check_file(path)
        with path.open("rb") as file:
            combined.update(hashlib.file_digest(file, "sha256").digest())
    return combined.hexdigest()


def _paths(dataset: Mapping[str, Any]) -> list[Path]:
    return [Path(dataset[key]) for key in PATH_KEYS if dataset.get(key)]
