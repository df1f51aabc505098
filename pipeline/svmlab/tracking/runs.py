"""Copy a run's folder into MLflow. Doing so twice leaves one run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname

from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from svmlab.stages.folders import verify
from svmlab.tracking import Record
from svmlab.tracking.record import read_record
from svmlab.tracking.store import Store, explained


@dataclass(frozen=True)
class Logged:
    run_id: str
    is_new: bool


def log_run(store: Store, folder: Path, tags: Mapping[str, str] | None = None) -> Logged:
    """`tags` are added to the record's own, or replace them."""
    record = read_record(folder)
    tags = _tags(record) | dict(tags or {})
    # A result is logged once on its own, and once in each sweep that it is part of.
    identity = {name: tags[name] for name in ("result_key", "sweep")}
    experiment_id = store.experiment_id(record["experiment"])
    with store.lock(record["result_key"][:32]), explained():
        if found := store.find_finished(experiment_id, identity):
            return Logged(found.info.run_id, is_new=False)
        with running(store, experiment_id, tags, record["started"]) as run_id:
            params = [Param(name, value) for name, value in record["params"].items()]
            store.client.log_batch(run_id, _metrics(record), params)
            for name in verify(folder):
                store.client.log_artifact(run_id, str(folder / name), dirname(name) or None)
    return Logged(run_id, is_new=True)


@contextmanager
def running(
    store: Store, experiment_id: str, tags: Mapping[str, str], started: float
) -> Iterator[str]:
    """Yield the id of a new run, which is FINISHED only if the block ends normally."""
    run_id = store.client.create_run(experiment_id, int(started * 1000), dict(tags)).info.run_id
    try:
        yield run_id
    except BaseException as error:
        status = "FAILED" if isinstance(error, Exception) else "KILLED"
        with suppress(MlflowException):  # the store may be what failed
            store.client.set_terminated(run_id, status)
        raise
    store.client.set_terminated(run_id, "FINISHED")


def _tags(record: Record) -> dict[str, str]:
    provenance = record["provenance"]
    tags = {
        "mlflow.runName": record["name"],
        "mlflow.source.name": "svmlab",
        "mlflow.source.git.commit": provenance["git_commit"],
        "git_dirty": provenance["git_commit"] and str(provenance["git_dirty"]).lower(),
        "verdict": record["verdict"],
        "verdict_reason": record["reason"],
        "converged": str(record["converged"]).lower(),
        "solver_used": record["solver"],
        "fingerprint": record["fingerprint"],
        "result_key": record["result_key"],
        "data_hash": record["data"]["split_hash"],
        "code_hash": provenance["code_hash"],
        "svmlab_version": provenance["version"],
        "reused": ", ".join(record["reused"]),
        "notes": "\n".join(record["notes"]),
        "sweep": "none",
    }
    return {name: value for name, value in tags.items() if value}


def _metrics(record: Record) -> list[Metric]:
    when = int(record["finished"] * 1000)
    final = [Metric(name, value, when, 0) for name, value in record["metrics"].items()]
    return final + [
        Metric(f"convergence/{name}", point[name], when, point["iteration"])
        for point in record["history"]
        for name in ("dual_objective", "kkt_violation")
    ]
