"""`svmlab run`: Hydra composes the settings and launches a job for each combination."""

import os
import secrets
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from svmlab.cli import job
from svmlab.cli.config import explained, plain
from svmlab.cli.overrides import hydra_arguments
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.stages.settings import load_settings


def main(arguments: Namespace) -> None:
    project, started = Project.find(), time.time()
    faults: list[UserError] = []

    def task(config: DictConfig) -> float | None:
        """Return the cross-validated accuracy, for sweeper plugins to maximise."""
        folder = Path(HydraConfig.get().runtime.output_dir)
        sweep = HydraConfig.get().mode == RunMode.MULTIRUN
        try:
            with explained(project.conf):
                settings = load_settings(plain(config), project.root, sweep=sweep)
            record = (job.run_briefly if sweep else job.run)(settings, project, folder, started)
        except UserError as fault:
            faults.append(fault)
            if sweep:
                raise
            return None  # raised below, so that Hydra adds no line of its own
        finally:
            with suppress(OSError):
                folder.rmdir()  # Hydra made it, and it is empty if the job failed
        return record["metrics"].get("custom/accuracy_cv")

    launch(task, project, hydra_arguments(arguments.hydra, project.root, sweep=arguments.multirun))
    if faults:
        raise faults[0]


def launch(task: Callable[[DictConfig], object], project: Project, arguments: list[str]) -> None:
    name = new_name()
    OmegaConf.register_new_resolver(
        "new_folder", lambda kind: str(project.outputs / kind / name), replace=True
    )
    with _hydra_command_line(arguments), explained(project.conf):
        hydra.main(str(project.conf), "config", version_base="1.3")(task)()


def new_name() -> str:
    """The time alone would not keep apart commands that start in the same second."""
    return f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{secrets.token_hex(2)}"


@contextmanager
def _hydra_command_line(arguments: list[str]) -> Iterator[None]:
    """Hydra reads sys.argv, and prints errors itself unless it is told to raise them."""
    os.environ["HYDRA_FULL_ERROR"] = "1"
    typed, sys.argv = sys.argv, ["svmlab run", *arguments]
    try:
        yield
    finally:
        sys.argv = typed
