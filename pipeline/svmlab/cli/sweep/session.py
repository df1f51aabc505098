"""A sweep from start to end: check all jobs, run the missing ones, log each, and sum up."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from svmlab import data
from svmlab.cli import terminal
from svmlab.cli.sweep import summary
from svmlab.cli.sweep.composer import Composer, typed_overrides
from svmlab.cli.sweep.dispatch import Dispatcher, Overrides
from svmlab.cli.sweep.plan import plan
from svmlab.cli.sweep.worker import Mailbox, Worker
from svmlab.errors import UserError
from svmlab.project import Project
from svmlab.tracking.record import read_record
from svmlab.tracking.sweep_jobs import Job
from svmlab.tracking.sweep_parent import Parent


class Sweep:
    """Only this process writes to the store. If that fails, the jobs still run and are ranked."""

    def __init__(
        self,
        project: Project,
        started: float,
        context: HydraContext,
        config: DictConfig,
        batch_limit: int | None,
        until_the_end: ExitStack,
    ) -> None:
        self._project, self._started, self._config = project, started, config
        self._batch_limit, self._until_the_end = batch_limit, until_the_end
        self._folder = Path(config.hydra.sweep.dir).resolve()
        self._jobs: dict[Overrides, Job] = {}
        self._described: set[str] = set()
        self._parent: Parent | None = None
        self._store_fault: UserError | None = None
        composer: Any = Composer(context.config_loader)
        self._composer = context.config_loader = composer
        self._mailbox = Mailbox(self._folder / f".jobs-{secrets.token_hex(4)}")
        launcher = Plugins.instance().instantiate_launcher(
            context, Worker(project, started, self._mailbox), config
        )
        self._dispatcher = Dispatcher(launcher, config.hydra.launcher, self._mailbox, self._receive)

    def run(self, batch: Sequence[Sequence[str]]) -> list[float | None]:
        """A grid is one batch. An optimiser sends many, and reads their scores."""
        if not batch and not self._jobs:
            raise UserError("The sweep has no jobs; give each swept setting at least one value.")
        unseen = [key for key in dict.fromkeys(map(tuple, batch)) if key not in self._jobs]
        jobs = [plan(key, self._config, self._composer, self._project) for key in unseen]
        self._jobs |= {job.overrides: job for job in jobs}
        self._folder.mkdir(parents=True, exist_ok=True)  # sweepers count on the launcher for that
        with self._carrying_on():
            if not self._parent and not self._store_fault:
                self._parent = Parent(self._project.outputs, jobs, self._study(), self._started)
                self._until_the_end.enter_context(self._parent.held(terminal.note))
            if self._parent:
                self._parent.admit(jobs)
        missing = [job.overrides for job in jobs if not job.has_ended]
        if len(missing) < len(jobs):
            terminal.say(f"{len(jobs) - len(missing)} of {len(jobs)} jobs are in MLflow already.")
        self._dispatcher.run(missing, self._batch_limit)
        return [self._jobs[tuple(overrides)].score for overrides in batch]

    def finish(self, flags: Sequence[str]) -> None:
        """Print before logging, so that a store that fails hides nothing."""
        shutil.rmtree(self._mailbox.folder, ignore_errors=True)
        jobs = list(self._jobs.values())
        ranking = summary.report(jobs, flags, self._folder)
        with self._carrying_on():
            if self._parent and not self._parent.is_open:
                self._parent.fetch_plots(self._folder)
        if not self._parent or self._parent.is_open:
            summary.draw(jobs, self._folder)
        with self._carrying_on():
            if self._parent:
                self._parent.sum_up(ranking, self._folder)
                terminal.say(f"MLflow:  sweep {self._parent.run_id} (`svmlab ui` shows it)")
        summary.show(jobs)
        if self._store_fault:
            raise self._store_fault
        if failed := sum(bool(job.failure) for job in jobs):
            raise UserError(f"{failed} of {len(jobs)} jobs failed; the reasons are above.")

    def _study(self) -> str:
        """What decides an optimiser's later batches. A grid has only the one."""
        hydra = self._config.hydra
        if hydra.sweeper._target_.endswith(".BasicSweeper"):
            return ""
        return repr((OmegaConf.to_container(hydra.sweeper), sorted(typed_overrides(hydra))))

    def _receive(self, overrides: Overrides, news: dict[str, str]) -> None:
        job = self._jobs[overrides]
        folder = Path(news["folder"]) if "folder" in news else None
        if folder:
            job.take(record := read_record(folder))
            self._describe_once(record["data"]["report"])
        else:
            job.failure = news["failure"]
        ended = sum(other.has_ended for other in self._jobs.values())
        terminal.say(f"[{ended}/{len(self._jobs)}] {summary.one_line(job)}")
        with self._carrying_on():
            if self._parent:
                self._parent.log(job, folder)

    def _describe_once(self, report: dict[str, Any]) -> None:
        if (text := "\n".join(data.describe(report))) not in self._described:
            self._described.add(text)
            terminal.say(text)

    @contextmanager
    def _carrying_on(self) -> Iterator[None]:
        try:
            yield
        except UserError as fault:
            self._parent, self._store_fault = None, fault
            terminal.note(f"The sweep goes on without logging. {fault}")
