"""What the pipeline costs around the classifier, on a large problem."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 3
LARGE = ("dataset.n_samples=100000", "dataset.n_features=20", "reference=none")


def _run(project: str, *overrides: str) -> tuple[float, dict[str, float]]:
    """The seconds of a whole command that reuses nothing, and its metrics."""
    environment = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"}
    command = [sys.executable, "-m", "svmlab", "run", "force=true", "hydra.run.dir=run", *overrides]
    start = time.perf_counter()
    subprocess.run(command, cwd=project, env=environment, stdout=subprocess.DEVNULL, check=True)
    seconds = time.perf_counter() - start
    return seconds, json.loads(Path(project, "run", "run.json").read_bytes())["metrics"]


def _overhead(project: str) -> float:
    """Predicting the training rows is not timed apart, so it counts against us."""
    seconds, metrics = _run(project, *LARGE)
    return seconds - metrics["custom/fit_seconds"] - metrics["custom/predict_seconds"]


def measure() -> list[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as project:
        _run(project)  # compiles, and creates the store
        pairs = [(_run(project)[0], _overhead(project)) for _ in range(REPEATS)]
    default, overhead = map(min, zip(*pairs, strict=True))
    work = "A run on 100,000 x 20 with `reference=none`, less fitting and predicting"
    measured = f"{overhead / default:.2f} times ({overhead:.2f} s against {default:.2f} s)"
    return [(work, "twice a default run at most", measured)]
