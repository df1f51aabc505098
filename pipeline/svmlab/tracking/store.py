"""The MLflow store: outputs/mlflow.db, or whatever MLFLOW_TRACKING_URI names."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import LifecycleStage, Run
from mlflow.exceptions import MlflowException

from svmlab.errors import UserError

_EXPERIMENT_TAGS = {
    "mlflow.experimentKind": "custom_model_development",  # or the UI opens on GenAI traces
    "svmlab": "1",
}
# Every column in which MLflow keeps an absolute path to artifacts.
_LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


class Store:
    def __init__(self, outputs: Path) -> None:
        self.outputs = outputs
        self.artifacts = outputs / "artifacts"
        database = outputs / "mlflow.db"
        self.is_local = not os.environ.get("MLFLOW_TRACKING_URI")
        self.uri = _sqlite_uri(database) if self.is_local else os.environ["MLFLOW_TRACKING_URI"]
        # Processes that open a new store together would crash in its migration.
        with self.lock("store"), explained():
            if self.is_local and not database.exists():
                _create(database)
            elif self.is_local:
                _follow_move(database, self.artifacts.as_uri())
            self.client = MlflowClient(self.uri)

    def lock(self, name: str) -> FileLock:
        (self.outputs / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.outputs / "locks" / f"{name}.lock")

    def experiment_id(self, name: str) -> str:
        with self.lock("store"), explained():
            experiment = self.client.get_experiment_by_name(name)
            if experiment and experiment.lifecycle_stage == LifecycleStage.ACTIVE:
                return experiment.experiment_id
            if experiment:
                self._free_name(experiment.experiment_id, name)
            location = self.artifacts.as_uri() if self.is_local else None
            return self.client.create_experiment(name, location, _EXPERIMENT_TAGS)

    def find_finished(self, experiment_id: str, tags: Mapping[str, str]) -> Run | None:
        """The values go into a query, so they must be hashes or ids, not the user's text."""
        terms = [f"tags.`{name}` = '{value}'" for name, value in tags.items()]
        query = " and ".join([*terms, "attributes.status = 'FINISHED'"])
        return next(iter(self.client.search_runs([experiment_id], query, max_results=1)), None)

    def _free_name(self, experiment_id: str, name: str) -> None:
        """A deleted experiment keeps its name, and only an active one can be renamed."""
        self.client.restore_experiment(experiment_id)
        self.client.rename_experiment(experiment_id, f"{name} (deleted, {experiment_id})")
        self.client.delete_experiment(experiment_id)


@contextmanager
def explained() -> Iterator[None]:
    """Turn a fault of the store into one line."""
    try:
        yield
    except (MlflowException, sqlite3.Error) as error:
        cause = str(error).splitlines()[0]
        remedy = "Finished results are kept: mend that and repeat the command."
        raise UserError(f"The MLflow store failed: {cause.rstrip('.')}. {remedy}") from error


def _sqlite_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


def _create(database: Path) -> None:
    """Build it aside, since a store whose migration was interrupted can never be opened."""
    with tempfile.TemporaryDirectory(dir=database.parent, ignore_cleanup_errors=True) as folder:
        draft = Path(folder) / database.name
        MlflowClient(_sqlite_uri(draft))
        draft.rename(database)


def _follow_move(database: Path, here: str) -> None:
    """Point the store at its artifacts, if the project was moved or copied. MLflow has no way."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        elsewhere = connection.execute(
            "SELECT DISTINCT artifact_location FROM experiments JOIN experiment_tags "
            "USING (experiment_id) WHERE key = 'svmlab' AND artifact_location != ?",
            [here],
        ).fetchall()
        for (old,) in elsewhere:
            for table, column in _LOCATIONS:
                connection.execute(
                    f"UPDATE {table} SET {column} = :here || substr({column}, length(:old) + 1) "
                    f"WHERE instr({column} || '/', :old || '/') = 1",
                    {"here": here, "old": old},
                )
