"""Learning that Slurm has killed a job, which then leaves no result for the launcher to find."""

import subprocess
from glob import escape, glob
from pathlib import Path

from submitit import SlurmJob
from submitit.slurm.slurm import SlurmInfoWatcher

_ENDED = "BOOT_FAIL,CANCELLED,COMPLETED,DEADLINE,FAILED,NODE_FAIL,OUT_OF_MEMORY,TIMEOUT"


class _QueueWatcher(SlurmInfoWatcher):
    """Asks `squeue`, which remembers ended jobs for some minutes, instead of `sacct`."""

    def _make_command(self) -> list[str]:
        return ["squeue", "--me", "--array", "--noheader", f"--states={_ENDED}", "--format=%i|%T"]

    def read_info(self, string: bytes | str) -> dict[str, dict[str, str]]:
        lines = string.decode() if isinstance(string, bytes) else string
        return super().read_info(f"JobID|State\n{lines}")


def watch_for_kills() -> None:
    """On a cluster without accounting, submitit would wait for a killed job for ever."""
    if subprocess.run("sacct --jobs=1", shell=True, capture_output=True).returncode:
        SlurmJob.watcher = _QueueWatcher(delay_s=30)


def wait_for_all(folder: str) -> str:
    """The launcher returns at the first job that was killed. Say how the killed ones ended."""
    paths = glob(f"{escape(folder).replace('%j', '*')}/*_submitted.pkl")  # noqa: PTH207
    jobs: list[SlurmJob] = [
        SlurmJob(folder, Path(path).name.removesuffix("_submitted.pkl")) for path in paths
    ]
    for job in jobs:
        job.wait()
    states = " or ".join(
        sorted({job.state for job in jobs if not job.paths.result_pickle.exists()})
    )
    return states and f"Slurm says {states}; its logs are in {folder.removesuffix('%j')}."
