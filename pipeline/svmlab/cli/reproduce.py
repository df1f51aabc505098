"""`svmlab reproduce`: compute a run again from its record, and compare the two."""

import time
from argparse import Namespace
from pathlib import Path

import yaml

from svmlab import data
from svmlab.cli import job, terminal
from svmlab.cli.run import new_name
from svmlab.errors import UserError
from svmlab.project import Project, located
from svmlab.stages.settings import Settings, load_settings
from svmlab.tracking.lookup import find_run
from svmlab.tracking.model import MODEL, load_model
from svmlab.tracking.record import read_record
from svmlab.tracking.reproduce import DIFFERENT, changes, judge


def main(arguments: Namespace) -> int:
    project, started = Project.find(), time.time()
    with find_run(project.outputs, arguments.run) as found:
        old, old_model = read_record(found.folder), load_model(found.folder / MODEL)
        settings = _settings(found.folder, arguments.dataset, project)
    folder = project.outputs / "runs" / new_name()
    results = job.compute(settings, project, folder, started, terminal.watch_and_describe)
    new = read_record(folder)
    judgement = judge(old, old_model, new, results.folders, settings.tol)
    changed = "; ".join(changes(old, new)) or "nothing in the data, code, versions or machine"
    original = found.run_id or found.folder.resolve().name
    tags = {
        "reproduces": original,
        "reproduction": judgement.outcome,
        "reproduction_reason": judgement.reason,
        "reproduction_changes": changed,
    }
    try:
        job.publish(project, folder, tags)
    finally:  # the answer does not depend on the store
        terminal.say(f"Changed: {changed}")
        style = "red" if judgement.outcome == DIFFERENT else "green"
        terminal.say(f"Against {original}: {judgement.outcome} ({judgement.reason})", style)
    return int(judgement.outcome == DIFFERENT)


def _settings(folder: Path, moved: dict[str, str], project: Project) -> Settings:
    config = yaml.safe_load((folder / "config.yaml").read_bytes())
    for key, path in moved.items():
        if key not in data.PATH_KEYS or key not in config["dataset"]:
            raise UserError(f"dataset.{key} is not a file of this run; only those can be replaced.")
        config["dataset"][key] = str(located(Path.cwd(), path))
    for key in set(data.PATH_KEYS).intersection(config["dataset"]).difference(moved):
        if not (file := located(project.root, config["dataset"][key])).exists():
            raise UserError(f"The run read {file}, which is gone; add dataset.{key}=FILE.")
    return load_settings(config | {"force": True}, project.root)
