"""Run all stages in one process, computing only the results that no earlier job has left."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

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
    prints = stage_fingerprints(settings)
    folders: dict[str, Path] = {}
    reused = []
    for name, stage in STAGES.items():
        wanted = stage.wanted(settings)
        # What follows from a mishap must not be taken for what follows from a later success.
        if mishaps := [mishap for needed in stage.inputs if (mishap := _mishap(folders[needed]))]:
            prints[name] = digest(prints[name], mishaps)
        folder = folders[name] = cache / name / prints[name][:32]
        folder.parent.mkdir(parents=True, exist_ok=True)
        # A job that needs the same result waits here for it.
        with watch(name, folder) as report, FileLock(folder.with_suffix(".lock")):
            if not _is_usable(folder, made_since if wanted else 0):
                execute(name, settings, folders, report)
            elif wanted:
                reused.append(name)
    return Results(folders, run_fingerprint(prints), tuple(reused))


def _is_usable(folder: Path, made_since: float) -> bool:
    is_fresh = is_whole(folder) and (folder / MANIFEST).stat().st_mtime >= made_since
    return is_fresh and not _mishap(folder)


def _mishap(folder: Path) -> str | None:
    """A failure that another try may not meet."""
    facts = Result(folder).facts
    return facts["failure"] if facts.get("retry") else None
