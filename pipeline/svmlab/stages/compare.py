"""Say whether the two models agree, and gather all of a run's numbers."""

import csv
import math
from pathlib import Path
from typing import Any

import numpy as np

from svmlab.stages.folders import write_json
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Result
from svmlab.stages.settings import Settings
from svmlab.stages.verdict import agreement_band, judge


def compare(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    custom, reference = Result(inputs["fit_custom"]), Result(inputs["fit_reference"])
    search, validation = Result(inputs["search"]), Result(inputs["cross_validate"])
    metrics = _prefixed("custom", custom) | _prefixed("reference", reference)
    metrics |= validation.facts.get("metrics", {}) | search.facts.get("metrics", {})
    if "metrics" in reference.facts:
        ours, theirs = custom.array("decisions"), reference.array("decisions")
        band = agreement_band(ours, theirs, settings.tol)
        gaps = custom.array("gaps"), reference.array("gaps")
        verdict, reason = judge(np.abs(ours - theirs), band, *gaps, custom.facts["definite"])
        metrics |= _agreement(custom, reference)
    else:
        verdict, reason = "not_compared", reference.facts.get("failure", "reference=none")
    metrics = {name: value for name, value in metrics.items() if math.isfinite(value)}
    Result(out).save_facts(
        **{key: custom.facts[key] for key in ("name", "solver", "converged", "plane", "history")},
        chosen=search.facts.get("chosen", {}),
        verdict=verdict,
        reason=reason,
        metrics=metrics,
        notes=[note for r in (search, custom, validation) for note in r.facts.get("notes", [])],
    )
    write_json(out / "metrics.json", {"verdict": verdict, **metrics})
    _write_history(out / "convergence.csv", custom.facts["history"])


def _prefixed(side: str, result: Result) -> dict[str, float]:
    return {f"{side}/{name}": value for name, value in result.facts.get("metrics", {}).items()}


def _agreement(custom: Result, reference: Result) -> dict[str, Any]:
    ours, theirs = custom.array("decisions").ravel(), reference.array("decisions").ravel()
    supports = custom.array("support"), reference.array("support")
    times = custom.facts["metrics"], reference.facts["metrics"]
    varied = np.ptp(ours) > 0 and np.ptp(theirs) > 0
    return {
        "agreement/max_abs_diff": np.abs(ours - theirs).max(),
        "agreement/rmse": np.sqrt(np.mean((ours - theirs) ** 2)),
        "agreement/correlation": np.corrcoef(ours, theirs)[0, 1] if varied else math.nan,
        "agreement/label_match": np.mean(custom.array("labels") == reference.array("labels")),
        "agreement/support_jaccard": len(np.intersect1d(*supports)) / len(np.union1d(*supports)),
        "speedup/fit": times[1]["fit_seconds"] / times[0]["fit_seconds"],
        "speedup/predict": times[1]["predict_seconds"] / times[0]["predict_seconds"],
    }


def _write_history(path: Path, history: list[dict[str, float]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, ["iteration", "dual_objective", "kkt_violation"])
        writer.writeheader()
        writer.writerows(history)
