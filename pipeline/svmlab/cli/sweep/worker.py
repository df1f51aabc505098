"""One job of a sweep, wherever it runs. It writes files only, and never opens the MLflow store."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from svmlab.cli import job
from svmlab.cli.config import plain
from svmlab.cli.progress import watch
from svmlab.cli.sweep.composer import typed_overrides
from svmlab.errors import UserError, one_line
from svmlab.project import Project
from svmlab.stages.fingerprints import digest
from svmlab.stages.folders import read_json, write_json
from svmlab.stages.graph import Report
from svmlab.stages.settings import load_settings
from svmlab.tracking.record import read_record
from svmlab.tracking.sweep_jobs import SCORE


@dataclass(frozen=True)
class Mailbox:
    """How far each job has come, in files, since launchers tell nothing until all have ended."""

    folder: Path

    def post(self, overrides: Sequence[str], **news: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self._path(overrides).with_suffix(".partial")
        write_json(draft, news)
        draft.replace(self._path(overrides))

    def read(self, overrides: Sequence[str]) -> dict[str, str] | None:
        """None before the job starts, empty while it runs, and then its `folder` or `failure`."""
        return read_json(path) if (path := self._path(overrides)).exists() else None

    def _path(self, overrides: Sequence[str]) -> Path:
        return self.folder / f"{digest(list(overrides))[:32]}.json"


@dataclass(frozen=True)
class Worker:
    project: Project
    command_started: float
    mailbox: Mailbox
    launcher_pid: int = field(default_factory=os.getpid)

    def __call__(self, config: DictConfig) -> float | None:
        """Hydra's task. It returns the cross-validated accuracy, and never raises a job's fault."""
        if os.getppid() == self.launcher_pid:
            _follow_parent(self.launcher_pid)
        overrides = typed_overrides(HydraConfig.get())
        folder = Path(HydraConfig.get().runtime.output_dir)
        self.mailbox.post(overrides)
        try:
            settings = load_settings(plain(config), self.project.root, sweep=True)
            job.compute(settings, self.project, folder, self.command_started, self._watch)
            score = read_record(folder)["metrics"].get(SCORE)
        except Exception as error:
            self.mailbox.post(overrides, failure=_reason(error, folder))
            return None
        self.mailbox.post(overrides, folder=str(folder))
        return score

    @contextmanager
    def _watch(self, stage: str, folder: Path) -> Iterator[Report]:
        if os.getpid() != self.launcher_pid and sys.stderr.isatty():
            yield lambda detail: None  # several live lines would overwrite each other
        else:
            with watch(stage, folder) as report:
                yield report


def _reason(error: Exception, folder: Path) -> str:
    if isinstance(error, UserError | OSError):
        return one_line(error)
    with suppress(OSError):
        (folder / "traceback.txt").write_text(traceback.format_exc(), encoding="utf-8")
    return f"{one_line(error)} ({folder / 'traceback.txt'})"


@cache
def _follow_parent(pid: int) -> None:
    """The command answers Ctrl-C for its workers, and none of them outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_with_parent() -> None:
        while os.getppid() == pid:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
