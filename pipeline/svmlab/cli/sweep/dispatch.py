"""Run jobs on Hydra's launcher, hear of each as it ends, and outlast a worker that dies."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from hydra.plugins.launcher import Launcher
from omegaconf import DictConfig

from svmlab.cli.sweep.worker import Mailbox
from svmlab.errors import UserError, one_line

Overrides = tuple[str, ...]
POLL_SECONDS = 0.2


class Dispatcher:
    def __init__(
        self,
        launcher: Launcher,
        options: DictConfig,
        mailbox: Mailbox,
        on_end: Callable[[Overrides, dict[str, str]], None],
    ) -> None:
        self._launcher, self._mailbox, self._on_end = launcher, mailbox, on_end
        self._kind = options._target_.rpartition(".")[2]
        self._launched = 0
        self._waiting: list[Overrides] = []
        self._await_reason: Callable[[], str] = lambda: ""
        if self._kind == "SlurmLauncher":
            from svmlab.cli.sweep import slurm  # it needs the extra

            slurm.watch_for_kills()
            self._await_reason = lambda: slurm.wait_for_all(options.submitit_folder)

    def run(self, jobs: Sequence[Overrides], batch_limit: int | None) -> None:
        size = 1 if self._kind == "BasicLauncher" else max(batch_limit or 0, 0) or len(jobs)
        for first in range(0, len(jobs), size or 1):
            self._run_batch(jobs[first : first + size])

    def _run_batch(self, jobs: Sequence[Overrides]) -> None:
        self._waiting = list(jobs)
        with self._collecting():
            error = self._launch(jobs)
        if self._waiting:
            self._recover(self._waiting, error or "It gave no reason.")

    def _launch(self, jobs: Sequence[Overrides]) -> str | None:
        """Return what went wrong. Tasks do not raise, so that is the launcher or a dead worker."""
        first, self._launched = self._launched, self._launched + len(jobs)
        try:
            for result in self._launcher.launch([list(job) for job in jobs], first):
                _ = result.return_value
        except OSError:
            raise
        except Exception as error:
            return self._await_reason() or one_line(error)[:400]
        return None

    def _recover(self, unfinished: list[Overrides], error: str) -> None:
        lost = [job for job in unfinished if self._mailbox.read(job) is not None]
        if not lost:
            raise UserError(f"The launcher could not start the jobs. {error}")
        for job in lost:
            if self._kind == "JoblibLauncher" and len(lost) > 1:
                self._run_batch([job])  # one death ends joblib's whole pool: find whose it was
            else:
                self._on_end(job, {"failure": f"Its process died. {error}"})
        if rest := [job for job in unfinished if job not in lost]:
            self._run_batch(rest)

    @contextmanager
    def _collecting(self) -> Iterator[None]:
        """Jobs in this process are left alone: a busy thread beside a fit would spoil its time."""
        stop = threading.Event()

        def poll() -> None:
            while self._kind != "BasicLauncher" and not stop.wait(POLL_SECONDS):
                self._collect(stop)

        with ThreadPoolExecutor(1) as thread:
            polling = thread.submit(poll)
            try:
                yield
            finally:
                stop.set()
        polling.result()
        self._collect(threading.Event())

    def _collect(self, stop: threading.Event) -> None:
        for job in list(self._waiting):
            if not stop.is_set() and (news := self._mailbox.read(job)):
                self._waiting.remove(job)
                self._on_end(job, news)
