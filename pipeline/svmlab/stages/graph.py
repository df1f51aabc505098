"""The stages, and all that each depends on. dvc.yaml states the same graph for DVC."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from svmlab.stages.folders import MANIFEST, read_json, write_json, writing

if TYPE_CHECKING:
    from svmlab.stages.settings import Settings

Folders = Mapping[str, Path]  # results, by the name of their stage
Report = Callable[[str], None]  # takes a few words on how far a long step has come
_INPUTS = "inputs.json"


@dataclass(frozen=True)
class Stage:
    activity: str  # shown while it runs
    function: str  # (settings, inputs, out, report), imported only when it has to run
    inputs: tuple[str, ...] = ()
    settings: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # the subpackages whose code it runs
    unused: tuple[str, ...] = ()  # the parts of those that it does not
    wanted: Callable[["Settings"], bool] = lambda settings: True
    meanwhile: str | None = None  # a later stage that may run beside it; neither is timed

    def load(self) -> Callable[..., None]:
        return resolve_name(f"svmlab.stages.{self.function}")


_PROBLEM = ("kernel", "tol", "multiclass", "class_weight", "cache_size")
_EFFORT = ("solver", "max_iter", "max_time", "n_jobs")

STAGES = {
    "prepare": Stage(
        "Preparing the data",
        "prepare:prepare",
        settings=("dataset", "seed", "test_size", "scale"),
        packages=("data",),
    ),
    "search": Stage(
        "Searching C and gamma",
        "selection:search",
        inputs=("prepare",),
        settings=("search", "seed", "n_jobs", *_PROBLEM),
        packages=("svm",),
        wanted=lambda settings: settings.search.name != "none",
    ),
    "fit_custom": Stage(
        "Fitting svmlab",
        "fit:fit_custom",
        inputs=("prepare", "search"),
        settings=("C", *_PROBLEM, *_EFFORT),
        packages=("svm",),
    ),
    "fit_reference": Stage(
        "Running scikit-learn",
        "fit:fit_reference",
        inputs=("prepare", "search"),
        settings=("reference", "C", *_PROBLEM),
        packages=("svm",),  # for the certificate
        unused=("svm/solvers",),
        wanted=lambda settings: settings.reference.name != "none",
    ),
    "cross_validate": Stage(
        "Cross-validating",
        "selection:cross_validate",
        inputs=("prepare", "search"),
        settings=("cv", "seed", "C", *_PROBLEM, *_EFFORT),
        packages=("data", "svm"),
        wanted=lambda settings: settings.cv > 0,
        meanwhile="plot",
    ),
    "compare": Stage(
        "Comparing",
        "compare:compare",
        inputs=("search", "fit_custom", "fit_reference", "cross_validate"),
        settings=("tol",),
    ),
    "plot": Stage(
        "Plotting",
        "plot:plot",
        inputs=("prepare", "search", "fit_custom", "fit_reference"),
        settings=("tol",),
        packages=("stages/plots", "svm"),
    ),
}


def execute(name: str, settings: "Settings", folders: Folders, report: Report) -> None:
    """Write `folders[name]`. A stage that the settings switch off leaves it without results."""
    stage = STAGES[name]
    with writing(folders[name]) as out:
        if stage.wanted(settings):
            inputs = {needed: folders[needed] for needed in stage.inputs}
            stage.load()(settings.only(stage.settings), inputs, out, report)
            write_json(out / _INPUTS, _input_hashes(name, folders))


def follows_from_inputs(name: str, folders: Folders) -> bool:
    """Under a time limit, an input that was computed again can differ despite its fingerprint."""
    return read_json(folders[name] / _INPUTS) == _input_hashes(name, folders)


def _input_hashes(name: str, folders: Folders) -> list[str | None]:
    manifests = (read_json(folders[needed] / MANIFEST) for needed in STAGES[name].inputs)
    return [manifest["files"].get("facts.json") for manifest in manifests]
