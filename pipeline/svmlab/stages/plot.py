"""Draw a run's figures from the other stages' results."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from svmlab.stages import plots
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Prepared, Result
from svmlab.stages.settings import Settings


def plot(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    plots.save(figures(inputs), out / "plots")


def figures(inputs: Folders) -> dict[str, Figure]:
    prepared, summary = Prepared(inputs["prepare"]), Result(inputs["compare"]).facts
    compared = summary["band"] is not None
    drawn = plots.run_figures(
        *prepared.rows("train"),
        prepared.array(f"y_{prepared.scored_on}"),
        _side(Result(inputs["fit_custom"])),
        _side(Result(inputs["fit_reference"])) if compared else None,
        scored_on="test" if prepared.scored_on == "test" else "training",
        band=np.array(summary["band"]) if compared else None,
        feature_names=prepared.facts["features"],
        title=summary["name"],
    )
    if table := Result(inputs["search"]).facts.get("table"):
        drawn["search"] = plots.search_figure(table, title=summary["name"])
    return drawn


def _side(fit: Result) -> plots.Side:
    return plots.Side(fit.estimator(), fit.array("decisions"), fit.array("labels"))
