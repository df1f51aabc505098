"""`svmlab stage NAME`: one stage of dvc.yaml, with the settings of params.yaml."""

import os
import time
from argparse import Namespace
from pathlib import Path
from typing import Any, cast

from filelock import FileLock
from omegaconf import DictConfig, OmegaConf

from svmlab import data
from svmlab.cli.config import compose_config, explained, plain
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.stages.fingerprints import digest, run_fingerprint, software_hash, stage_fingerprints
from svmlab.stages.folders import MANIFEST, is_whole, read_json, verify, writing
from svmlab.stages.graph import STAGES, execute
from svmlab.stages.settings import flatten, load_settings, parse_settings

# DVC runs every stage in the folder of dvc.yaml.
PARAMS = Path("params.yaml")
SOURCE = Path("outputs/dvc/source")
FOLDERS = {name: SOURCE.with_name(name) for name in STAGES}


def main(arguments: Namespace) -> None:
    project = Project(_home(), Path("conf").resolve())
    special = {"configure": configure, "source": source, "track": track}
    SOURCE.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(SOURCE.with_name("stage.lock")):  # a killed DVC's stage may still be ending
        if arguments.name in special:
            special[arguments.name](project)
        else:
            work(arguments.name, project)


def configure(project: Project) -> None:
    """Write params.yaml from conf/, unless `dvc exp run` has just done so, with its overrides."""
    if "DVC_EXP_BASELINE_REV" not in os.environ:
        config = compose_config(project.conf)
        if PARAMS.exists() and (replaced := _differences(_read_params(project), config)):
            print(f"Note: params.yaml is written from conf/, which replaces {replaced}.")
        draft = PARAMS.with_suffix(".partial")  # DVC cannot start on half a params.yaml
        try:
            draft.write_text(OmegaConf.to_yaml(config), encoding="utf-8")
            draft.replace(PARAMS)
        finally:
            draft.unlink(missing_ok=True)
    load_settings(_read_params(project), project.root)  # DVC comes here after any change to them


def source(project: Project) -> None:
    """Hash what DVC cannot see: the data files, and each stage's code, wherever installed."""
    params = _read_params(project)
    hashes = {name: software_hash(name) for name in STAGES}
    hashes["data"] = data.source_hash(parse_settings(params, project.root).located_dataset())
    with writing(SOURCE) as out:
        for name, value in hashes.items():
            (out / name).write_text(f"{value}\n")
        differences = _differences(params, compose_config(project.conf))
        (out / "differences").write_text(differences, encoding="utf-8")
    _mention(differences)


def work(name: str, project: Project) -> None:
    from svmlab.cli.terminal import watch_and_describe

    settings = parse_settings(_read_params(project), project.root)
    for needed in STAGES[name].inputs:
        verify(FOLDERS[needed])
    with watch_and_describe(name, FOLDERS[name]) as report:
        execute(name, settings, FOLDERS, report)


def track(project: Project) -> None:
    """Runs every time, since the store may be gone or the results restored from DVC's cache."""
    from svmlab.cli import job
    from svmlab.stages.cache import Results
    from svmlab.tracking.record import write_record

    started, settings = time.time(), parse_settings(_read_params(project), project.root)
    for folder in (SOURCE, *FOLDERS.values()):
        verify(folder)
    # Cheaper than the run's fingerprint, which has to import the classifier.
    contents = [read_json(folder / MANIFEST) for folder in (SOURCE, FOLDERS["compare"])]
    folder = project.outputs / "runs" / f"dvc_{digest(settings.model_dump(), contents)[:12]}"
    if not is_whole(folder):
        results = Results(FOLDERS, run_fingerprint(stage_fingerprints(settings)))
        write_record(folder, settings, results, started)
    differences = (SOURCE / "differences").read_text(encoding="utf-8")
    tags = {"dvc_experiment": os.environ.get("DVC_EXP_NAME"), "differs_from_conf": differences}
    job.publish(project, folder, {name: value for name, value in tags.items() if value})
    _mention(differences)
    job.show_plots(settings, FOLDERS)


def _home() -> Path:
    """The project itself, which `dvc exp run --temp` and `--queue` work in a passing copy of."""
    here = Path.cwd()
    top = next((folder for folder in (here, *here.parents) if (folder / ".dvc").is_dir()), here)
    return Path(os.environ.get("DVC_ROOT", top)) / here.relative_to(top)


def _read_params(project: Project) -> dict[str, Any]:
    if not PARAMS.exists():
        raise UserError("There is no params.yaml here; run `dvc repro` in the project's folder.")
    with explained(project.conf):
        # OmegaConf reads DVC's 1e-05 as a number. Any ${...} that is left is the user's text.
        return plain(cast(DictConfig, OmegaConf.load(PARAMS)), resolve=False)


def _differences(params: dict[str, Any], config: dict[str, Any]) -> str:
    ours, theirs = flatten(params), flatten(config)
    changed = [name for name, value in ours.items() if value != theirs.get(name)]
    # Of another kernel, solver or data set, name the choice and not each of its settings.
    changed = [name for name in changed if name.rpartition(".")[0] not in changed]
    return ", ".join(f"{name}={ours[name]} (conf/: {theirs.get(name)})" for name in changed)


def _mention(differences: str) -> None:
    if differences:
        remedy = "`dvc repro --force configure` goes back to conf/."
        print(f"Note: params.yaml differs from conf/, and is what runs: {differences}. {remedy}")
