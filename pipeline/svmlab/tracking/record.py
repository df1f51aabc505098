"""A run's folder: complete on disk before MLflow hears of it, and all that logging needs."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

import yaml

from svmlab.stages.cache import Results
from svmlab.stages.fingerprints import digest
from svmlab.stages.folders import MANIFEST, read_json, seal, verify, write_json
from svmlab.stages.results import Result
from svmlab.stages.settings import Settings, flatten
from svmlab.tracking import Record
from svmlab.tracking.model import MODEL, write_model
from svmlab.tracking.provenance import git_state, software_and_machine

_PATCH = "uncommitted.patch"


def _result_key(results: Results) -> str:
    """Equal for results that were reused. Timings make it differ for those computed again."""
    return digest(results.fingerprint, Result(results.folders["compare"]).facts["metrics"])


def write_record(folder: Path, settings: Settings, results: Results, started: float) -> None:
    """The folder may be one that the user named, so nothing else in it becomes part of the run."""
    (folder / MANIFEST).unlink(missing_ok=True)
    copies = {"data.json": results.folders["prepare"] / "facts.json"}
    copies |= {f"plots/{path.name}": path for path in results.folders["plot"].glob("plots/*")}
    for name, source in copies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
    config = yaml.safe_dump(settings.model_dump(), sort_keys=False, allow_unicode=True)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    write_json(folder / "run.json", _describe(settings, results, started))
    names = [*copies, "config.yaml", "run.json"]
    if patch := git_state(settings.root).patch:
        (folder / _PATCH).write_bytes(patch)
        names.append(_PATCH)
    model = write_model(folder / MODEL, results.folders)
    seal(folder, [*model, *(folder / name for name in names)])


def read_record(folder: Path) -> Record:
    verify(folder)
    return read_json(folder / "run.json")


def _describe(settings: Settings, results: Results, started: float) -> Record:
    summary, prepared = (Result(results.folders[name]).facts for name in ("compare", "prepare"))
    git = git_state(settings.root)
    return {
        "fingerprint": results.fingerprint,
        "result_key": _result_key(results),
        "experiment": settings.tracking.experiment,
        "started": started,
        "finished": time.time(),
        "reused": results.reused,
        "params": _params(settings, summary["chosen"]),
        "data": {key: prepared[key] for key in ("split_hash", "source_hash", "report")},
        "provenance": {
            **software_and_machine(),
            "git_commit": git.commit,
            "git_dirty": bool(git.patch),
        },
        **summary,
    }


def _params(settings: Settings, chosen: dict[str, float]) -> dict[str, str]:
    used = flatten(settings.used())
    used |= {"kernel.gamma" if name == "gamma" else name: value for name, value in chosen.items()}
    return {name: spell(value) for name, value in sorted(used.items())}


def spell(value: Any) -> str:
    """A value as it is typed, and one way only: MLflow compares params as text."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
