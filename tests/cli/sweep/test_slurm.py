"""A real Slurm of one node, in a network of its own that has nothing but loopback."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from importlib.util import find_spec

import pytest

from svmlab.tracking.store import Store

TOOLS = "slurmctld", "slurmd", "sbatch", "srun", "sinfo", "unshare", "nsenter", "ip"
pytestmark = pytest.mark.skipif(
    not (all(map(shutil.which, TOOLS)) and find_spec("submitit") and os.geteuid() == 0),
    reason="needs Slurm, the slurm extra and root",
)

CONF = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
KillWait=1
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=2
PartitionName=all Nodes=node Default=YES State=UP
"""
# Without a second address, name resolution fails.
NETWORK = "ip link set lo up && ip addr add 127.0.0.2/8 dev lo && hostname localhost"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SMALL = ("dataset=moons", "dataset.n_samples=80", "kernel=linear")
SWEEP = ("svmlab", "run", "-m", *SMALL, "hydra/launcher=submitit_slurm")
# Hydra calls it in every worker, just after the job.
WITNESS = """
import os, sys

class Witness:
    def on_job_end(self, config, **kwargs):
        with open(config.hydra.runtime.output_dir + "/witness", "w") as file:
            print(os.environ["SLURM_JOB_PARTITION"], "mlflow" in sys.modules, file=file)

    def on_multirun_start(self, **kwargs): ...
    on_multirun_end = on_job_start = on_multirun_start
"""


def succeeds(*command):
    return subprocess.run(command, **QUIET).returncode == 0


@pytest.fixture(scope="module")
def on_cluster(tmp_path_factory, background, wait_for):
    """The words that put a command on the cluster's login node."""
    if not succeeds("unshare", "-nu", "true"):
        pytest.skip("may not create a network namespace")
    folder = tmp_path_factory.mktemp("slurm")
    (folder / "slurm.conf").write_text(CONF.format(folder=folder))
    (folder / "spool").mkdir()
    hold = ("unshare", "-nu", "sh", "-c", f"{NETWORK} && echo up && exec sleep infinity")
    with ExitStack() as stack:
        network = stack.enter_context(background(*hold, stdout=subprocess.PIPE))
        assert network.stdout.readline() == "up\n"
        enter = ("nsenter", f"-t{network.pid}", "-n", "-u")
        enter += ("env", f"SLURM_CONF={folder}/slurm.conf")
        stack.enter_context(background(*enter, "slurmctld", "-D", **QUIET))
        stack.enter_context(background(*enter, "slurmd", "-D", "-N", "node", **QUIET))
        wait_for(lambda: succeeds(*enter, "sh", "-c", "sinfo -h -o %t | grep -qx idle"), 60)
        yield enter


def test_jobs_run_on_slurm_and_only_the_login_node_writes_the_store(
    make_workspace, on_cluster, sweeps, tmp_path
):
    workspace = make_workspace(store=False)
    (tmp_path / "witness.py").write_text(WITNESS)
    environment = {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    witness = "+hydra.callbacks.witness._target_=witness.Witness"
    outcome = workspace.shell(*on_cluster, *SWEEP, "C=1,inf", witness, env=environment, check=False)
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == {"C=1": "FINISHED", "C=inf": "FAILED"}, outcome.err
    assert logged.children["C=1"].data.tags["verdict"] == "agree"
    assert outcome.status == 1
    seen = [path.read_text() for path in workspace.root.glob("outputs/sweeps/*/*/witness")]
    assert seen == ["all False\n"] * 2


def test_a_cluster_sweep_logs_to_a_tracking_server(
    make_workspace, on_cluster, sweeps, background, wait_for, server_command
):
    workspace, served = make_workspace(store=False), make_workspace().root / "outputs"
    connect = "import socket; socket.create_connection(('127.0.0.1', 5000))"
    with background(*on_cluster, *server_command(served, 5000), **QUIET):
        wait_for(lambda: succeeds(*on_cluster, sys.executable, "-Sc", connect))
        environment = {"MLFLOW_TRACKING_URI": "http://127.0.0.1:5000"}
        workspace.shell(*on_cluster, *SWEEP, "C=1", "reference=none", env=environment)
    (logged,) = sweeps(Store(served).client)
    assert [logged.parent.info.status, *logged.statuses.values()] == ["FINISHED"] * 2
    assert list(served.glob("served/**/jobs.csv"))
    assert not (workspace.root / "outputs" / "mlflow.db").exists()


def test_a_job_that_slurm_kills_fails_alone(
    workspace, on_cluster, sweeps, background, wait_for, hold_job, finished_children, jobs_begun
):
    hold_job(*SMALL, "C=2")
    with background(*on_cluster, *SWEEP, "C=1,2", cwd=workspace.root, **QUIET) as sweep:
        wait_for(lambda: finished_children() and jobs_begun() == 2)
        assert succeeds(*on_cluster, "scancel", "--me")
        assert sweep.wait(120) == 1
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == {"C=1": "FINISHED", "C=2": "FAILED"}
    assert "Slurm says CANCELLED" in logged.children["C=2"].data.tags["failure"]


def test_a_partition_that_does_not_exist_is_one_line(workspace, on_cluster):
    outcome = workspace.shell(*on_cluster, *SWEEP, "hydra.launcher.partition=nil", check=False)
    assert outcome.status == 1
    assert "invalid partition" in outcome.err.splitlines()[-1].lower()
    assert "Traceback" not in outcome.err
