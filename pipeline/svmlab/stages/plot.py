"""Draw a run's figures from the other stages' results."""

from pathlib import Path

from matplotlib.figure import Figure

from svmlab.stages import plots
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Prepared, Result
from svmlab.stages.settings import Settings
from svmlab.stages.verdict import agreement_band


def plot(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    plots.save(figures(settings, inputs), out / "plots")


def figures(settings: Settings, inputs: Folders) -> dict[str, Figure]:
    custom, reference = Result(inputs["fit_custom"]), Result(inputs["fit_reference"])
    prepared, title = Prepared(inputs["prepare"]), custom.facts["name"]
    ours, theirs = _side(custom), _side(reference) if "metrics" in reference.facts else None
    drawn = plots.run_figures(
        *prepared.rows("train"),
        prepared.array(f"y_{prepared.scored_on}"),
        ours,
        theirs,
        scored_on="test" if prepared.scored_on == "test" else "training",
        band=agreement_band(ours.decisions, theirs.decisions, settings.tol) if theirs else None,
        feature_names=prepared.facts["features"],
        title=title,
    )
    if table := Result(inputs["search"]).facts.get("table"):
        drawn["search"] = plots.search_figure(table, title=title)
    return drawn


def _side(fit: Result) -> plots.Side:
    return plots.Side(fit.estimator(), fit.array("decisions"), fit.array("labels"))
