"""`svmlab run`: Hydra composes the settings, and runs one job or a sweep of them."""

import os
import secrets
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from svmlab.cli import job
from svmlab.cli.config import explained, plain
from svmlab.cli.overrides import hydra_arguments, is_override
from svmlab.cli.sweep import plugin
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.stages import helper
from svmlab.stages.settings import load_settings

if TYPE_CHECKING:
    from svmlab.cli.sweep.session import Sweep


def main(arguments: Namespace) -> None:
    project = Project.find()
    words = hydra_arguments(arguments.hydra, project.root, sweep=arguments.multirun)
    with ExitStack() as until_the_end:
        until_the_end.callback(helper.dismiss)
        command = _Command(project, until_the_end)
        _launch(command, project, [plugin.OVERRIDE, *words])
        if command.fault:
            raise command.fault
        if command.sweep:
            command.sweep.finish([word for word in arguments.hydra if not is_override(word)])


class _Command:
    """Hydra calls it for a single run. For a sweep, our plugin calls `begin_sweep` instead."""

    def __init__(self, project: Project, until_the_end: ExitStack) -> None:
        self._project, self._until_the_end, self._started = project, until_the_end, time.time()
        self.fault: Exception | None = None  # raised later, so that Hydra adds no line of its own
        self.sweep: Sweep | None = None

    def __call__(self, config: DictConfig) -> None:
        folder = Path(HydraConfig.get().runtime.output_dir)
        try:
            with explained(self._project.conf):
                settings = load_settings(plain(config), self._project.root)
            job.run(settings, self._project, folder, self._started)
        except (UserError, OSError) as fault:
            self.fault = fault
        finally:
            with suppress(OSError):
                folder.rmdir()  # Hydra made it, and it is empty if the job failed

    def begin_sweep(self, context: HydraContext, config: DictConfig, limit: int | None) -> "Sweep":
        from svmlab.cli.sweep.session import Sweep

        self.sweep = Sweep(
            self._project, self._started, context, config, limit, self._until_the_end
        )
        return self.sweep


def _launch(command: _Command, project: Project, arguments: list[str]) -> None:
    name = new_name()
    OmegaConf.register_new_resolver(
        "new_folder", lambda kind: str(project.outputs / kind / name), replace=True
    )
    with _hydra_command_line(arguments), explained(project.conf):
        hydra.main(str(project.conf), "config", version_base="1.3")(command)()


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
