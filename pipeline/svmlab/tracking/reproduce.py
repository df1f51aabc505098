"""Judge a repeated run against the original, and say what has changed between them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmlab import data
from svmlab.errors import UserError
from svmlab.stages.graph import Folders
from svmlab.stages.results import Prepared, Result
from svmlab.stages.verdict import agreement_band
from svmlab.tracking import Record

IDENTICAL, CLOSE, DIFFERENT = "identical", "within tolerance", "different"

_PROVENANCE = {
    "version": "svmlab's version",
    "code_hash": "svmlab's code",
    "git_commit": "git commit",
    "git_dirty": "uncommitted changes",
    "system": "system",
    "cpu": "CPU",
    "cores": "cores",
}


@dataclass(frozen=True)
class Judgement:
    outcome: str
    reason: str


def judge(old: Record, old_model: Any, new: Record, results: Folders, tol: float) -> Judgement:
    """Both models decide the new run's test rows, or its training rows if it has no others."""
    side = Prepared(results["prepare"]).scored_on
    rows = getattr(data.read_split(results["prepare"] / "split"), f"X_{side}")
    fit, classifier = Result(results["fit_custom"]), old_model[-1]
    if classifier.classes_.tolist() != Result(results["prepare"]).facts["reading"]["classes"]:
        return Judgement(DIFFERENT, "the classes are not the same")
    try:
        before = classifier.binary_decisions(old_model[0].transform(rows))
    except UserError as error:
        return Judgement(DIFFERENT, f"the original model cannot read the rows: {error}")
    after = fit.array("decisions")
    same_rows = old["data"]["split_hash"] == new["data"]["split_hash"]
    if same_rows and np.array_equal(before, after) and _scores(old) == _scores(new):
        return Judgement(IDENTICAL, "the same rows, decision values and scores, bit for bit")
    flipped = np.mean(classifier.labels_from(before) != fit.array("labels"))
    accuracies = [run["metrics"].get(f"custom/accuracy_{side}", np.nan) for run in (old, new)]
    return _by_tolerance(before, after, accuracies, flipped, tol)


def _by_tolerance(
    before: np.ndarray, after: np.ndarray, accuracies: list[float], flipped: float, tol: float
) -> Judgement:
    """The accuracy may move only by the share of rows that lay near enough to change sides."""
    largest, band = np.abs(before - after).max(axis=0), agreement_band(before, after, tol)
    worst = np.argmax(largest / band)
    reason = (
        f"decision values differ by up to {largest[worst]:.2g}, with {band[worst]:.2g} allowed; "
        f"the accuracy was {accuracies[0]:.4f} and is {accuracies[1]:.4f}"
    )
    is_close = (largest <= band).all() and abs(accuracies[0] - accuracies[1]) <= flipped + 1e-12
    return Judgement(CLOSE if is_close else DIFFERENT, reason)


def _scores(record: Record) -> dict[str, float]:
    """Our own side's metrics, less the timings."""
    return {
        name: value
        for name, value in record["metrics"].items()
        if name.startswith(("custom/", "search/")) and not name.endswith("_seconds")
    }


def changes(old: Record, new: Record) -> list[str]:
    before, after = _circumstances(old), _circumstances(new)
    return [
        f"{name} ({before.get(name)} -> {after.get(name)})"
        for name in before | after
        if before.get(name) != after.get(name)
    ]


def _circumstances(record: Record) -> dict[str, Any]:
    provenance, prepared = record["provenance"], record["data"]
    facts = {
        "data file": prepared["source_hash"],
        "rows or their split": prepared["split_hash"],
        "number of rows": prepared["report"]["rows"],
        **{label: provenance[key] for key, label in _PROVENANCE.items()},
        **provenance["libraries"],
        "verdict": record["verdict"],
    }
    for name in ("data file", "rows or their split", "svmlab's code", "git commit"):
        facts[name] = facts[name] and facts[name][:12]
    # Sorted, since libraries are listed in the order in which they were loaded.
    pools = sorted({" ".join(map(str, pool.values())) for pool in provenance["blas"]})
    return facts | {"BLAS and threads": ", ".join(pools)}
