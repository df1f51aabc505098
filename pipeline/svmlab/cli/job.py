"""One job, from validated settings to a run in MLflow."""

import time
from collections.abc import Mapping
from pathlib import Path

from svmlab.cli import terminal
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.stages.cache import Results, Watch, run_stages
from svmlab.stages.graph import Folders
from svmlab.stages.settings import Settings
from svmlab.tracking import Record, server
from svmlab.tracking.record import read_record, write_record


def compute(
    settings: Settings, project: Project, folder: Path, command_started: float, watcher: Watch
) -> Results:
    """Fill the run's folder. Even with `force`, one command's jobs share what they can."""
    started, made_since = time.time(), command_started if settings.force else 0
    results = run_stages(settings, project.outputs / "cache", watcher, made_since)
    write_record(folder, settings, results, started)
    return results


def run(settings: Settings, project: Project, folder: Path, command_started: float) -> Record:
    warn_if_server_is_down()
    results = compute(settings, project, folder, command_started, terminal.watch_and_describe)
    record = publish(project, folder)
    show_plots(settings, results.folders)
    return record


def warn_if_server_is_down() -> None:
    if server.is_down():
        terminal.note(f"{server.no_answer()}. Going on: the results will be kept on disk.")


def publish(project: Project, folder: Path, tags: Mapping[str, str] | None = None) -> Record:
    """Print before logging, so that a store that fails hides nothing."""
    record = read_record(folder)
    terminal.report(record, folder)
    terminal.say(log(project, folder, tags))
    return record


def log(project: Project, folder: Path, tags: Mapping[str, str] | None = None) -> str:
    from svmlab.tracking.runs import log_run  # MLflow is slow to import: not before the results
    from svmlab.tracking.store import Store

    logged = log_run(Store(project.outputs), folder, tags)
    already = "" if logged.is_new else "already logged as "
    return f"MLflow:  {already}run {logged.run_id} (`svmlab ui` shows it)"


def show_plots(settings: Settings, folders: Folders) -> None:
    if settings.plots.show:
        from svmlab.stages import plot, plots

        try:
            plots.show(plot.figures(settings, folders))
        except UserError as error:  # no screen, which is no reason to fail a finished run
            terminal.note(str(error))
