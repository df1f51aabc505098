"""A sweep in MLflow: one parent run with a child for each job, however often it is repeated."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from textwrap import indent

from filelock import Timeout
from mlflow.entities import Metric, Param, Run, RunTag

from svmlab.errors import UserError
from svmlab.stages.fingerprints import digest
from svmlab.stages.settings import flatten
from svmlab.tracking.record import spell
from svmlab.tracking.runs import log_run, resumed, running
from svmlab.tracking.store import Store, explained
from svmlab.tracking.sweep_jobs import SCORE, Job, Ranking

PAGE = 1000  # runs in one answer of the store
_NOTE_LIMIT = 7800  # MLflow cuts a tag at 8,000 characters


class Parent:
    """A sweep is known by its `study` and its first jobs, so any change makes a new one."""

    def __init__(self, outputs: Path, jobs: Sequence[Job], study: str, started: float) -> None:
        self._store, self._started = Store(outputs), started
        self._experiment = self._store.experiment_id(jobs[0].settings.tracking.experiment)
        self._key = digest(sorted((job.name, job.fingerprint) for job in jobs), study)[:32]
        self._name = _title(jobs)
        self._forced = any(job.settings.force for job in jobs)
        self._children: dict[str, list[Run]] = {}
        self._running = ExitStack()
        self.run_id = ""
        self.is_open = False  # a finished sweep that is repeated is left as it is

    @contextmanager
    def held(self, note: Callable[[str], None]) -> Iterator[None]:
        """The same sweep in another process goes first. The block's end sets the run's status."""
        lock = self._store.lock(self._key)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            note("The same sweep is running in another process; waiting for it.")
            lock.acquire()
        with self._running:
            self._running.callback(lock.release)
            with explained():
                self._find()
            yield

    def admit(self, jobs: Sequence[Job]) -> None:
        """Fill in the jobs that finished earlier, and make room for the others."""
        with explained():
            for job in jobs:
                for child in self._children.pop(self._slot(job), []):
                    finished = child.info.status == "FINISHED"
                    if finished and child.data.tags["fingerprint"] == job.fingerprint:
                        _recall(job, child)
                    else:
                        self._store.client.delete_run(child.info.run_id)
            if not all(job.has_ended for job in jobs):
                self._open()

    def log(self, job: Job, folder: Path | None) -> None:
        tags = {
            "mlflow.parentRunId": self.run_id,
            "mlflow.runName": job.name[:250],
            "sweep": self._slot(job),
        }
        if folder:
            job.run_id = log_run(self._store, folder, tags).run_id
            return
        tags |= {"fingerprint": job.fingerprint, "failure": job.failure[:_NOTE_LIMIT]}
        params = [Param(name, spell(v)) for name, v in flatten(job.settings.used()).items()]
        run = running(self._store, self._experiment, tags, time.time())
        with explained(), suppress(_JobError), run as job.run_id:
            self._store.client.log_batch(job.run_id, params=params)
            raise _JobError(job.failure)

    def sum_up(self, ranking: Ranking, folder: Path) -> None:
        if self.is_open:
            client = self._store.client
            with explained():
                client.log_batch(self.run_id, _metrics(ranking), tags=_tags(ranking))
                for name in ("ranking.txt", "jobs.csv"):
                    client.log_artifact(self.run_id, str(folder / name))
                client.log_artifacts(self.run_id, str(folder / "plots"), "plots")

    def fetch_plots(self, folder: Path) -> None:
        with explained():
            self._store.client.download_artifacts(self.run_id, "plots", str(folder))

    def _find(self) -> None:
        earlier = None if self._forced else next(self._search("sweep_key", self._key), None)
        if earlier:
            self.run_id = earlier.info.run_id
            for child in self._search("mlflow.parentRunId", self.run_id):
                self._children.setdefault(child.data.tags.get("sweep", ""), []).append(child)
        if not earlier or earlier.info.status != "FINISHED":
            self._open()

    def _open(self) -> None:
        if not self.is_open:
            tags = {"mlflow.runName": self._name, "mlflow.source.name": "svmlab"}
            tags["sweep_key"] = self._key
            if self.run_id:
                self._running.enter_context(resumed(self._store, self.run_id))
            else:
                run = running(self._store, self._experiment, tags, self._started)
                self.run_id = self._running.enter_context(run)
            self.is_open = True

    def _slot(self, job: Job) -> str:
        """Equivalent jobs share their results, yet each is a child of its own."""
        return f"{self.run_id}-{digest(job.name)[:16]}"

    def _search(self, tag: str, value: str) -> Iterator[Run]:
        """Newest first, and all pages."""
        query, token = f"tags.`{tag}` = '{value}'", None
        while True:
            page = self._store.client.search_runs(
                [self._experiment], query, max_results=PAGE, page_token=token
            )
            yield from page
            if not (token := page.token):
                return


class _JobError(UserError):
    """Ends a failed job's run as FAILED."""


def _recall(job: Job, child: Run) -> None:
    tags = child.data.tags
    job.metrics = {k: v for k, v in child.data.metrics.items() if not k.startswith("convergence/")}
    job.verdict, job.reason = tags["verdict"], tags["verdict_reason"]
    job.solver, job.converged = tags["solver_used"], tags["converged"] == "true"
    job.notes, job.params = tags.get("notes", "").splitlines(), child.data.params
    job.reused, job.run_id = True, child.info.run_id


def _title(jobs: Sequence[Job]) -> str:
    return f"sweep {' x '.join(jobs[0].swept)}".strip()[:250]


def _metrics(ranking: Ranking) -> list[Metric]:
    jobs = ranking.jobs
    values: dict[str, float | None] = {
        "sweep/jobs": len(jobs),
        "sweep/failed": sum(bool(job.failure) for job in jobs),
        "sweep/to_check": sum(bool(job.doubt) for job in jobs),
        "sweep/best_accuracy_cv": ranking.best.mean(SCORE) if ranking.best else None,
    }
    now = int(time.time() * 1000)
    return [Metric(name, value, now, 0) for name, value in values.items() if value is not None]


def _tags(ranking: Ranking) -> list[RunTag]:
    note = indent(ranking.text, "    ")  # a code block, so that Markdown reads nothing into it
    if len(note) > _NOTE_LIMIT:
        note = note[:_NOTE_LIMIT].rpartition("\n")[0] + "\n\nThe rest is in ranking.txt."
    tags = {"mlflow.note.content": note}
    if ranking.best and ranking.rerun:
        tags |= {"best": ranking.best.name, "rerun": ranking.rerun}
        tags["best_run_id"] = ranking.best.finished[0].run_id
    return [RunTag(name, value) for name, value in tags.items()]
