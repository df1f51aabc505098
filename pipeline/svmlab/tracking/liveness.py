"""Tell open runs whose process has died from those that are still being written.

The writer holds a file lock, which the system frees however the process ends. Unlike a process
id, that cannot be mistaken after a reboot, a change of the clock, or from another container.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

OWNER = "owner"  # the tag that names a run's claim
_GONE = ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE")  # an experiment was deleted


class Claim:
    """A file that is there while a run may be open, and a lock that is held while it may end."""

    def __init__(self, marker: Path) -> None:
        self.marker, self.name = marker, marker.stem
        self.lock = FileLock(marker.with_suffix(".lock"), blocking=False)

    def settle(self) -> None:
        self.marker.unlink(missing_ok=True)
        self.lock.release()
        Path(self.lock.lock_file).unlink(missing_ok=True)


@contextmanager
def claiming(folder: Path, experiment_id: str) -> Iterator[Claim]:
    """Unless the claim is settled, a later `close_dead` closes the runs that name it."""
    folder.mkdir(parents=True, exist_ok=True)
    claim = Claim(folder / f"{experiment_id}_{secrets.token_hex(8)}.open")
    with claim.lock:
        claim.marker.touch()  # only now, or it could be found without its lock
        yield claim


def close_dead(client: MlflowClient, folder: Path) -> None:
    for claim in map(Claim, list(folder.glob("*.open"))):
        with suppress(Timeout), claim.lock:
            _close(client, claim.name)
            claim.settle()


def _close(client: MlflowClient, owner: str) -> None:
    query = f"tags.{OWNER} = '{owner}' and attributes.status = 'RUNNING'"
    try:
        for run in client.search_runs([owner.rpartition("_")[0]], query):
            client.set_terminated(run.info.run_id, "KILLED")
    except MlflowException as error:
        if error.error_code not in _GONE:
            raise
