"""Run all stages of one job, computing only the results that no earlier job has left."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock

from svmlab.stages import helper
from svmlab.stages.fingerprints import digest, run_fingerprint, stage_fingerprints
from svmlab.stages.folders import MANIFEST, is_whole
from svmlab.stages.graph import STAGES, Folders, Report, execute, follows_from_inputs
from svmlab.stages.results import Result
from svmlab.stages.settings import Settings

Watch = Callable[[str, Path], AbstractContextManager[Report]]  # given a stage's name and folder


@dataclass(frozen=True)
class Results:
    folders: Folders
    fingerprint: str
    reused: tuple[str, ...] = ()


def run_stages(settings: Settings, cache: Path, watch: Watch, made_since: float = 0) -> Results:
    """Results older than the time `made_since` are computed again."""
    prints = stage_fingerprints(settings)
    folders = {name: cache / name / prints[name][:32] for name in STAGES}
    job = _Job(settings, folders, made_since)
    for name, stage in STAGES.items():
        with watch(name, folders[name]) as report, job.beside(name, stage.meanwhile):
            job.obtain(name, report)
    # A run with a mishap must not be taken for the run that was asked for.
    for name in STAGES:
        if mishap := _mishap(folders[name]):
            prints[name] = digest(prints[name], mishap)
    reused = (n for n, stage in STAGES.items() if stage.wanted(settings) and n not in job.computed)
    return Results(folders, run_fingerprint(prints), tuple(reused))


@dataclass
class _Job:
    settings: Settings
    folders: Folders
    made_since: float
    computed: set[str] = field(default_factory=set)

    def obtain(self, name: str, report: Report) -> None:
        """A job that needs the same result waits here for it."""
        self.folders[name].parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folders[name].with_suffix(".lock")):
            if self._is_missing(name):
                execute(name, self.settings, self.folders, report)
                self.computed.add(name)

    def beside(self, name: str, later: str | None) -> AbstractContextManager[None]:
        """The helper obtains the later stage meanwhile. If it fails, that is tried in its turn."""
        if not (
            later
            and STAGES[name].wanted(self.settings)
            and all(map(self._is_missing, (name, later)))
            and helper.is_worthwhile(self.settings.n_jobs)
        ):
            return nullcontext()
        STAGES[later].load()  # before the fork, so that both sides have its imports
        self.computed.add(later)
        return helper.doing(partial(self.obtain, later, _unheard))

    def _is_missing(self, name: str) -> bool:
        folder = self.folders[name]
        if not is_whole(folder):
            return True
        return STAGES[name].wanted(self.settings) and (
            (folder / MANIFEST).stat().st_mtime < self.made_since
            or not follows_from_inputs(name, self.folders)
            or bool(_mishap(folder))
        )


def _mishap(folder: Path) -> str | None:
    """A failure that another try may not meet."""
    facts = Result(folder).facts
    return facts["failure"] if facts.get("retry") else None


def _unheard(detail: str) -> None:
    pass
