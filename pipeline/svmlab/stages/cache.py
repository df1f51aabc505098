"""Run all stages of one job, computing only the results that no earlier job has left."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock

from svmlab.stages import helper
from svmlab.stages.fingerprints import digest, run_fingerprint, stage_fingerprints
from svmlab.stages.folders import MANIFEST, is_whole
from svmlab.stages.graph import STAGES, Folders, Report, execute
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
    job = _Job(settings, cache, made_since)
    for name, stage in STAGES.items():
        with watch(name, job.folder(name)) as report, job.beside(name, stage.meanwhile):
            job.obtain(name, report)
    reused = (n for n, stage in STAGES.items() if stage.wanted(settings) and n not in job.computed)
    return Results(job.folders, run_fingerprint(job.prints), tuple(reused))


class _Job:
    def __init__(self, settings: Settings, cache: Path, made_since: float) -> None:
        self._settings, self._cache, self._made_since = settings, cache, made_since
        self.prints = stage_fingerprints(settings)
        self.folders: dict[str, Path] = {}
        self.computed: set[str] = set()

    def folder(self, name: str) -> Path:
        """It is known once the stage's inputs are there."""
        if name not in self.folders:
            # What follows from a mishap must not be taken for what follows from a later success.
            found = (_mishap(self.folders[needed]) for needed in STAGES[name].inputs)
            if mishaps := list(filter(None, found)):
                self.prints[name] = digest(self.prints[name], mishaps)
            self.folders[name] = self._cache / name / self.prints[name][:32]
            self.folders[name].parent.mkdir(parents=True, exist_ok=True)
        return self.folders[name]

    def obtain(self, name: str, report: Report) -> None:
        """A job that needs the same result waits here for it."""
        with FileLock(self.folder(name).with_suffix(".lock")):
            if self._is_missing(name):
                execute(name, self._settings, self.folders, report)
                self.computed.add(name)

    def beside(self, name: str, later: str | None) -> AbstractContextManager[None]:
        """The helper obtains the later stage meanwhile. If it fails, that is tried in its turn."""
        if not (
            later
            and STAGES[name].wanted(self._settings)
            and all(map(self._is_missing, (name, later)))
            and helper.is_worthwhile(self._settings.n_jobs)
        ):
            return nullcontext()
        STAGES[later].load()  # before the fork, so that both sides have its imports
        self.computed.add(later)
        return helper.doing(partial(self.obtain, later, _unheard))

    def _is_missing(self, name: str) -> bool:
        folder = self.folder(name)
        oldest = self._made_since if STAGES[name].wanted(self._settings) else 0
        is_fresh = is_whole(folder) and (folder / MANIFEST).stat().st_mtime >= oldest
        return not is_fresh or bool(_mishap(folder))


def _mishap(folder: Path) -> str | None:
    """A failure that another try may not meet."""
    facts = Result(folder).facts
    return facts["failure"] if facts.get("retry") else None


def _unheard(detail: str) -> None:
    pass
