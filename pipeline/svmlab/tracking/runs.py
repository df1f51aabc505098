"""Copy a run's folder into MLflow. Doing so twice leaves one run."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname

from mlflow.entities import LoggedModelOutput, Metric, Param

from svmlab.stages.folders import verify
from svmlab.tracking import Record, server
from svmlab.tracking.liveness import OWNER, Claim, claiming
from svmlab.tracking.model import MODEL
from svmlab.tracking.record import read_record
from svmlab.tracking.store import STORE_FAULTS, Store, explained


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
        found = store.find_finished(experiment_id, identity)
        if found and store.client.list_artifacts(found.info.run_id):  # unless they were deleted
            return Logged(found.info.run_id, is_new=False)
        names = verify(folder)
        with (
            running(store, experiment_id, tags, record["started"]) as run_id,
            server.uploading(max((folder / name).stat().st_size for name in names)),
        ):
            params = [Param(name, value) for name, value in record["params"].items()]
            store.client.log_batch(run_id, _metrics(record), params)
            for name in names:
                store.client.log_artifact(run_id, str(folder / name), dirname(name) or None)
            files = [folder / name for name in names if dirname(name) == MODEL]
            _log_model(store, experiment_id, run_id, files)
    return Logged(run_id, is_new=True)


def _log_model(store: Store, experiment_id: str, run_id: str, files: list[Path]) -> None:
    """As a logged model too, which is what the UI lists and the registry takes."""
    model_id = store.client.create_logged_model(experiment_id, MODEL, run_id).model_id
    for path in files:
        store.client.log_model_artifact(model_id, str(path))
    store.client.finalize_logged_model(model_id, "READY")
    store.client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])


@contextmanager
def running(
    store: Store, experiment_id: str, tags: Mapping[str, str], started: float
) -> Iterator[str]:
    """Yield the id of a new run, which is FINISHED only if the block ends normally."""
    with claiming(store.claims, experiment_id) as claim:
        owned = {**tags, OWNER: claim.name}
        run_id = store.client.create_run(experiment_id, int(started * 1000), owned).info.run_id
        with _ending(store, run_id, claim):
            yield run_id


@contextmanager
def resumed(store: Store, run_id: str) -> Iterator[str]:
    """Open a run again, to end as those of `running` do."""
    with claiming(store.claims, store.client.get_run(run_id).info.experiment_id) as claim:
        store.client.set_tag(run_id, OWNER, claim.name)
        with _ending(store, run_id, claim):
            store.client.update_run(run_id, "RUNNING")
            yield run_id


@contextmanager
def _ending(store: Store, run_id: str, claim: Claim) -> Iterator[None]:
    def end(status: str) -> None:
        store.client.set_terminated(run_id, status)
        claim.settle()

    try:
        yield
    except BaseException as error:
        # If the store is what failed, the next command that reaches it closes the run.
        if not server.is_silence(error):
            with suppress(*STORE_FAULTS):
                end("FAILED" if isinstance(error, Exception) else "KILLED")
        raise
    end("FINISHED")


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
