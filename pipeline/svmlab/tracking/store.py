"""The MLflow store: outputs/mlflow.db, or whatever MLFLOW_TRACKING_URI names."""

import logging
import shutil
import socket
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

import requests
import sqlalchemy
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import LifecycleStage, Run
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from svmlab.errors import UserError, try_again
from svmlab.stages.fingerprints import digest
from svmlab.tracking import DATABASE, server
from svmlab.tracking.liveness import close_dead

# It logs a traceback for each fault of the database, which it then raises as well.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)

STORE_FAULTS = (MlflowException, sqlite3.Error, SQLAlchemyError, requests.RequestException)
_DATABASE_SERVERS = ("postgresql", "mysql", "mssql")
_DRAFT = "new-store-"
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
        database = outputs / DATABASE
        self.is_local = not server.tracking_uri()
        self.uri = server.tracking_uri() or _sqlite_uri(database)
        # Processes that open a new store together would crash in its migration.
        with self.lock("store"), explained():
            if self.is_local and not database.exists():
                _create(database, self.artifacts.as_uri())
            elif self.is_local:
                _follow_move(database, self.artifacts.as_uri())
            elif self.uri.startswith(_DATABASE_SERVERS):
                _connect_once(self.uri)
            self.client = MlflowClient(self.uri)
            close_dead(self.client, self.claims)

    @property
    def claims(self) -> Path:
        """A shared store's runs are judged only where they began: not by a copy or another host."""
        place = digest(self.uri, socket.gethostname(), self.outputs.stat().st_ino)
        return self.outputs / "locks" / ("open" if self.is_local else f"open-{place[:16]}")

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
    except STORE_FAULTS as error:
        if server.is_silence(error):
            remedy = "Start it, or unset MLFLOW_TRACKING_URI,"
            raise UserError(try_again(server.no_answer(), remedy)) from error
        cause = server.without_credentials(str(error).strip().partition("\n")[0])
        raise UserError(try_again(f"The MLflow store failed: {cause}")) from error


def _sqlite_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


def _connect_once(uri: str) -> None:
    """MLflow would go on trying for minutes."""
    try:
        sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool).connect().close()
    except ModuleNotFoundError as error:
        raise UserError(f"MLFLOW_TRACKING_URI needs the driver {error.name}; install it.") from None


def _create(database: Path, artifacts: str) -> None:
    """Build it aside, since a store whose migration was interrupted can never be opened."""
    # SQLite would play a deleted store's journal back into the new one.
    database.with_name(f"{database.name}-journal").unlink(missing_ok=True)
    try:
        draft = Path(tempfile.mkdtemp(prefix=_DRAFT, dir=database.parent)) / database.name
        # MLflow's own experiment, "Default", is treated as ours are.
        MlflowClient(_sqlite_uri(draft)).set_experiment_tag("0", "svmlab", "1")
        _follow_move(draft, artifacts)
        draft.rename(database)
    finally:
        for folder in database.parent.glob(f"{_DRAFT}*"):  # those of killed commands too
            shutil.rmtree(folder, ignore_errors=True)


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
