"""Hashes of all that a result depends on: settings, data, code and libraries."""

import hashlib
import json
import platform
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from svmlab import data
from svmlab.project import PACKAGE
from svmlab.stages.graph import STAGES

if TYPE_CHECKING:
    from svmlab.stages.settings import Settings

_LIBRARIES = "chardet clevercsv cvxopt liac-arff llvmlite matplotlib numba numpy pandas pyarrow"
_LIBRARIES += " python-calamine scikit-learn scipy skops"


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


@cache
def library_versions() -> dict[str, str]:
    """The versions of whatever can change a result."""
    return {"python": platform.python_version()} | {n: version(n) for n in _LIBRARIES.split()}


@cache
def package_hash() -> str:
    return _hash_code(_files(["."]))


@cache
def software_hash(name: str) -> str:
    """A stage's code and libraries. Modules of stages/ that hold no stage count for every one."""
    modules = {n: PACKAGE / "stages" / f"{s.function.split(':')[0]}.py" for n, s in STAGES.items()}
    shared = set(PACKAGE.glob("stages/*.py")) - set(modules.values())
    used = _files(STAGES[name].packages) - _files(STAGES[name].unused)
    return digest(_hash_code([modules[name], *shared, *used]), library_versions())


def stage_fingerprints(settings: "Settings") -> dict[str, str]:
    used = settings.used()
    used["dataset"] = _identify(settings.located_dataset())
    prints: dict[str, str] = {}
    for name, stage in STAGES.items():
        inputs = [prints[needed] for needed in stage.inputs]
        read = {key: used.get(key) for key in stage.settings}
        wanted = stage.wanted(settings)
        prints[name] = digest(name, inputs, read, software_hash(name)) if wanted else "off"
    return prints


def run_fingerprint(stage_prints: Mapping[str, str]) -> str:
    return digest(dict(stage_prints))


def _identify(dataset: dict[str, Any]) -> dict[str, Any]:
    """Files count by name and content, so that a moved project keeps its results."""
    names = {key: Path(dataset[key]).name for key in data.PATH_KEYS if key in dataset}
    return dataset | names | {"content": data.source_hash(dataset)}


def _files(packages: Iterable[str]) -> set[Path]:
    return {path for package in packages for path in (PACKAGE / package).rglob("*.py")}


def _hash_code(paths: Iterable[Path]) -> str:
    return digest({p.relative_to(PACKAGE).as_posix(): p.read_text("utf-8") for p in paths})
