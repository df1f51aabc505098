"""What a run prints. Everything is plain text, since it holds the user's labels and names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from svmlab import data
from svmlab.cli.progress import watch
from svmlab.stages.folders import read_json
from svmlab.stages.graph import Report
from svmlab.tracking import Record

_ROWS = {
    "accuracy_train": ("Accuracy, training", ".4f"),
    "accuracy_cv": ("Accuracy, cross-validated", ".4f"),
    "accuracy_test": ("Accuracy, test", ".4f"),
    "n_support": ("Support vectors", ",d"),
    "n_support_bounded": ("  of which bounded", ",d"),
    "margin_width": ("Margin width", ".6g"),
    "dual_objective": ("Dual objective", ".8g"),
    "duality_gap": ("Duality gap", ".1e"),
    "kkt_violation": ("KKT violation", ".1e"),
    "fit_seconds": ("Fit, seconds", ".4f"),
    "predict_seconds": ("Predict, seconds", ".4f"),
}
_SIDES = {"custom": "svmlab", "reference": "scikit-learn"}


def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)


def say(line: str, style: str | None = None) -> None:
    console().print(line, style=style, soft_wrap=True)


def note(line: str) -> None:
    say(f"Note: {line}", "yellow")


@contextmanager
def watch_and_describe(stage: str, folder: Path) -> Iterator[Report]:
    """Say what was read before the fits begin, so that a misreading can be stopped early."""
    with watch(stage, folder) as report:
        yield report
    if stage == "prepare":
        say("\n".join(data.describe(read_json(folder / "facts.json")["report"])))


def report(record: Record, folder: Path) -> None:
    console().print(_table(record))
    if record["chosen"]:
        chosen = " ".join(f"{name}={value:g}" for name, value in record["chosen"].items())
        say(f"Search:  {chosen}, accuracy {record['metrics']['search/accuracy_cv']:.4f} in folds")
    if record["plane"]:
        say(f"Boundary: {record['plane']}")
    for line in record["notes"]:
        note(line)
    verdict = record["verdict"]
    say(f"Verdict: {verdict} ({record['reason']})", "green" if verdict == "agree" else "yellow")
    if record["reused"]:
        say(f"Reused:  {', '.join(record['reused'])} (force=true recomputes)")
    say(f"Results: {shortest(folder)}")


def shortest(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _table(record: Record) -> Table:
    metrics = record["metrics"]
    sides = [side for side in _SIDES if f"{side}/n_support" in metrics]
    table = Table(record["name"], box=box.SIMPLE_HEAD, pad_edge=False)
    for side in sides:
        table.add_column(_SIDES[side], justify="right")
    for name, (label, spec) in _ROWS.items():
        values = [metrics.get(f"{side}/{name}") for side in sides]
        if values[0] is not None:
            table.add_row(label, *("" if v is None else format(v, spec) for v in values))
    return table
