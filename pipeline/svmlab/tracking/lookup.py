"""Find a finished run's folder by what the user typed: its id, the start of it, or its path."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from svmlab.errors import UserError
from svmlab.tracking import DATABASE
from svmlab.tracking.server import tracking_uri

if TYPE_CHECKING:
    from mlflow.entities import Run

    from svmlab.tracking.store import Store

_SHOWN = 4  # of the runs that an ambiguous prefix matches


@dataclass(frozen=True)
class Found:
    folder: Path
    run_id: str | None  # None for a folder that was given by its path


@contextmanager
def find_run(outputs: Path, typed: str) -> Iterator[Found]:
    """A folder that had to be downloaded lasts as long as the block."""
    if any((Path(typed) / name).exists() for name in ("run.json", "data.json")):
        yield Found(Path(typed), None)
        return
    if not re.fullmatch(r"[0-9a-fA-F]{1,32}", typed):
        raise UserError(f"{typed!r} is neither a run's id nor its folder; `svmlab ui` lists ids.")
    if not tracking_uri() and not (outputs / DATABASE).exists():
        raise UserError(
            f"There are no runs in {outputs}; go to the project, or give a run's folder."
        )
    from mlflow.artifacts import download_artifacts  # slow to import, and a path does without

    from svmlab.tracking.store import Store, explained

    store = Store(outputs)
    with explained():
        info = _only_run(store, typed.lower()).info
    with tempfile.TemporaryDirectory(prefix=f"run-{info.run_id}-") as scratch:
        target = None if info.artifact_uri.startswith("file:") else scratch  # None: read in place
        with explained():
            folder = download_artifacts(info.artifact_uri, dst_path=target, tracking_uri=store.uri)
        yield Found(Path(folder), info.run_id)


def _only_run(store: "Store", prefix: str) -> "Run":
    query = f"attributes.run_id LIKE '{prefix}%'"
    runs = store.client.search_runs(_experiment_ids(store), query, max_results=_SHOWN)
    if not runs:
        place = store.outputs if store.is_local else "MLFLOW_TRACKING_URI"
        raise UserError(f"No run in {place} has an id that starts {prefix}; `svmlab ui` lists ids.")
    if len(runs) > 1:
        ids = ", ".join(run.info.run_id for run in runs)
        raise UserError(f"Several runs have an id that starts {prefix}; give more of it: {ids}.")
    info = runs[0].info
    if best := runs[0].data.tags.get("best_run_id"):
        raise UserError(f"Run {info.run_id} is a sweep; give one of its jobs. The best is {best}.")
    if info.status != "FINISHED":
        raise UserError(f"Run {info.run_id} is {info.status}; give a finished run.")
    if "result_key" not in runs[0].data.tags:
        raise UserError(f"Run {info.run_id} holds no model; give one that `svmlab run` made.")
    return runs[0]


def _experiment_ids(store: "Store") -> list[str]:
    page = store.client.search_experiments()
    experiments = list(page)
    while page.token:
        page = store.client.search_experiments(page_token=page.token)
        experiments += page
    return [experiment.experiment_id for experiment in experiments]
