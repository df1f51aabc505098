"""Whole commands, each in a new process: sweeps, repeats, and a store that has grown."""

import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from svmlab.project import template
from svmlab.tracking.store import Store

Row = tuple[str, str, str]

CS, GAMMAS = "0.1,0.3,1,3,10,30", "0.003,0.01,0.03,0.1"
SWEEP = ["svmlab", "run", "-m", "dataset.n_samples=10000", "reference=none"]
SWEEP += [f"C={CS}", f"kernel.gamma={GAMMAS}"]
OTHER_RUNS = 2000


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        project = new_project(Path(folder) / "project")
        ours = seconds(project, *SWEEP)
        return [against_plain(project, ours), *repeats(project), *grown_store(project)]


def new_project(root: Path) -> Path:
    """With its store created and the code compiled, which happen once."""
    shutil.copytree(template() / "conf", root / "conf")
    for name in ("dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config"):
        (root / name).parent.mkdir(exist_ok=True)
        shutil.copy(template() / name, root / name)
    seconds(root, "git", "init", "--quiet")
    seconds(root, "svmlab", "run", "dataset.n_samples=9000", "reference=none")
    return root


def seconds(folder: Path, *command: str, **variables: str) -> float:
    environment = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"} | variables
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def against_plain(project: Path, ours: float) -> Row:
    folder = project.with_name("plain")
    script = [sys.executable, str(Path(__file__).with_name("plain_sweep.py"))]
    uri = Store(folder).uri
    plain = seconds(folder, *script, "-m", f"C={CS}", f"gamma={GAMMAS}", MLFLOW_TRACKING_URI=uri)
    measured = f"{plain / ours:.1f}x ({ours:.1f} s against {plain:.1f} s)"
    return "A sweep of 24 jobs on 10,000 rows", "5x a plain script", measured


def repeats(project: Path) -> list[Row]:
    default = _best(project, "svmlab", "run", "force=true")
    seconds(project, "dvc", "repro")
    times = {
        "That sweep repeated": _best(project, *SWEEP),
        "`dvc repro` with nothing to do": _best(project, "dvc", "repro"),
    }
    return [(work, "one default run at most", _ratio(t, default)) for work, t in times.items()]


def grown_store(project: Path) -> list[Row]:
    before = _best(project, *SWEEP), _resume(project)
    fill(project, OTHER_RUNS)
    after = _best(project, *SWEEP), _resume(project)
    works = "Listing and summarising that sweep", "Resuming it, with 4 jobs to log"
    return [
        (f"{work}, among {OTHER_RUNS:,} runs", "twice as long at most", _ratio(full, empty))
        for work, empty, full in zip(works, before, after, strict=True)
    ]


def fill(project: Path, count: int) -> None:
    """Copy a job's rows as children of other sweeps. Through MLflow that would take minutes."""
    model = _sweep_runs(project)[1][0].info.run_id
    with closing(sqlite3.connect(project / "outputs" / "mlflow.db")) as database, database:
        for table in ("runs", "params", "tags", "metrics", "latest_metrics"):
            rows = database.execute(f"SELECT * FROM {table} WHERE run_uuid = ?", [model]).fetchall()
            ids = [f"{n:032x}" for n in range(count)]
            copies = ([new if cell == model else cell for cell in r] for new in ids for r in rows)
            places = ", ".join("?" * len(rows[0]))
            database.executemany(f"INSERT INTO {table} VALUES ({places})", copies)
        database.executemany(
            "UPDATE tags SET value = run_uuid WHERE run_uuid = ? "
            "AND key IN ('sweep', 'result_key', 'fingerprint', 'mlflow.parentRunId')",
            zip(ids),
        )


def _sweep_runs(project: Path) -> tuple:
    client = Store(project / "outputs").client
    experiment = client.get_experiment_by_name("svmlab").experiment_id
    (parent,) = client.search_runs([experiment], "tags.sweep_key != ''")
    query = f"tags.`mlflow.parentRunId` = '{parent.info.run_id}'"
    return client, client.search_runs([experiment], query)


def _resume(project: Path) -> float:
    client, children = _sweep_runs(project)
    for child in children[:4]:
        client.delete_run(child.info.run_id)
    return seconds(project, *SWEEP)


def _best(project: Path, *command: str) -> float:
    return min(seconds(project, *command) for _ in range(2))


def _ratio(ours: float, other: float) -> str:
    return f"{ours / other:.2f} times ({ours:.1f} s against {other:.1f} s)"
