"""The figures of a sweep."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from svmlab.stages.plots.dots import Dots, dot_figure
from svmlab.stages.plots.jobs import Jobs
from svmlab.stages.plots.scores import Scores, Setting, score_line, score_map
from svmlab.stages.plots.sheet import message
from svmlab.stages.plots.style import (
    BLUE,
    CUSTOM,
    GREEN,
    INK,
    MARKERS,
    ORANGE,
    RED,
    REFERENCE,
    Mark,
    colour,
    styled,
)
from svmlab.stages.plots.words import counted, number, plain

if TYPE_CHECKING:
    from pandas import DataFrame

_MAX_ROWS, _MAX_RANKED = 36, 25
_SEEDS = "standard deviation over seeds"
_VERDICTS = {
    "agree": {"marker": "o", "color": BLUE},
    "custom_closer": {"marker": "^", "color": GREEN},
    "reference_closer": {"marker": "v", "color": RED},
    "differ": {"marker": "D", "color": ORANGE},
}


@styled()
def sweep_figures(jobs: "DataFrame", swept: Sequence[str], *, title: str = "") -> dict[str, Figure]:
    """Four figures from one row per job.

    The columns are the `swept` settings, `status`, `verdict`, `solver` and metrics by their MLflow
    names. What is missing counts as not measured.
    """
    table = Jobs(jobs, swept)
    return {
        "accuracy": _accuracy(table, title),
        "agreement": _agreement(table, title),
        "support_vectors": _by_solver(
            table, "n_support", "Support vectors", "support vectors", title
        ),
        "fit_times": _by_solver(table, "fit_seconds", "Fit times", "seconds", title),
    }


def _accuracy(jobs: Jobs, title: str) -> Figure:
    heading, values = "Accuracy", jobs.numbers("custom/accuracy_cv")
    if np.isnan(values).all():
        return message(heading, title, "No job has a cross-validated accuracy." + _failures(jobs))
    names = jobs.varied("seed")
    labels, positions = jobs.combine(names)
    if not names:
        return _ranking(jobs, labels, _scores(jobs, (positions,), labels, positions), title)
    # The setting with most levels runs across; the combinations of the others run down.
    across = max(reversed(names), key=lambda name: len(jobs.settings[name].levels))
    others = [name for name in names if name != across]
    if not others:
        scores = _scores(jobs, (jobs.levels[across],), labels, positions)
        return score_line(heading, title, jobs.settings[across], scores)
    row_names, rows = jobs.combine(others)
    n_cells = len(row_names) * len(jobs.settings[across].levels)
    if len(labels) < 0.4 * n_cells or (len(others) > 1 and len(row_names) > _MAX_ROWS):
        return _ranking(jobs, labels, _scores(jobs, (positions,), labels, positions), title)
    down = jobs.settings[others[0]] if len(others) == 1 else Setting("", row_names)
    scores = _scores(jobs, (rows, jobs.levels[across]), labels, positions)
    return score_map(heading, title, down, jobs.settings[across], scores)


def _scores(
    jobs: Jobs, places: tuple[np.ndarray, ...], labels: Sequence[str], positions: np.ndarray
) -> Scores:
    """The mean and spread of the jobs that share a place, which differ in their seed."""
    values = jobs.numbers("custom/accuracy_cv")
    shape = tuple(place.max() + 1 for place in places)
    cells, measured = np.ravel_multi_index(places, shape), ~np.isnan(values)

    def total(weights: np.ndarray) -> np.ndarray:
        return np.bincount(cells, np.nan_to_num(weights), np.prod(shape)).reshape(shape)

    count = total(measured)
    mean = total(values) / np.where(count > 0, count, np.nan)
    variance = total((values - mean[places]) ** 2) / np.where(count > 1, count - 1, np.nan)
    winner = np.nanargmax(mean[places])  # The first job of a tie.
    best = tuple(place[winner] for place in places)
    failed = total(jobs.failed).astype(int)
    return Scores(
        mean, np.sqrt(variance), failed, best, labels[positions[winner]], spread_label=_SEEDS
    )


def _ranking(jobs: Jobs, labels: Sequence[str], scores: Scores, title: str) -> Figure:
    """For settings that fill no grid, such as an optimiser's trials."""
    n_scored = np.count_nonzero(~np.isnan(scores.mean))
    top = np.argsort(-scores.mean, kind="stable")[: min(n_scored, _MAX_RANKED)]
    name = f"mean and {_SEEDS}" if (scores.spread > 0).any() else "a job"
    mark = {"marker": "o", "color": BLUE}
    dots = Dots(name, mark, np.arange(len(top)), scores.mean[top], scores.spread[top])
    note = f"The best {len(top)} of {n_scored:,} settings." if len(top) < n_scored else ""
    rows = [labels[i] for i in top]
    return dot_figure("Accuracy", title, rows, [dots], scores.label, note + _failures(jobs))


def _agreement(jobs: Jobs, title: str) -> Figure:
    heading, gaps = "Agreement", jobs.numbers("agreement/max_abs_diff")
    compared, verdicts = ~np.isnan(gaps), jobs.texts("verdict", "compared")
    if not compared.any():
        return message(heading, title, "No job was compared with the reference." + _failures(jobs))
    names, rows = jobs.rows(jobs.varied("seed") or jobs.varied(), _MAX_ROWS)
    floor, note = 1e-12, ""
    if (gaps < floor).any():
        note += f"Differences below {number(floor)} are drawn there."
    if left_out := np.count_nonzero(~compared & ~jobs.failed):
        note += f" {counted(left_out, 'job')} had no comparison."
    series = []
    for verdict in dict.fromkeys([*_VERDICTS, *verdicts]):
        if (chosen := compared & (verdicts == verdict)).any():
            mark = _VERDICTS.get(verdict, {"marker": "s", "color": INK})
            name = f"{plain(verdict)} ({chosen.sum():,})"
            series.append(Dots(name, mark, rows[chosen], np.maximum(gaps[chosen], floor)))
    label = f"largest difference from {REFERENCE}'s decision values"
    return dot_figure(heading, title, names, series, label, note + _failures(jobs), apart=False)


def _by_solver(jobs: Jobs, metric: str, heading: str, label: str, title: str) -> Figure:
    ours, theirs = jobs.numbers(f"custom/{metric}"), jobs.numbers(f"reference/{metric}")
    names, rows = jobs.rows(jobs.varied("seed", "solver") or jobs.varied(), _MAX_ROWS)
    solvers, series = jobs.texts("solver", CUSTOM), []
    for i, solver in enumerate(dict.fromkeys(solvers[~np.isnan(ours)])):
        chosen = (solvers == solver) & ~np.isnan(ours)
        mark: Mark = {"marker": MARKERS[i % len(MARKERS)], "color": colour(i), "mew": 0}
        series.append(Dots(plain(solver), mark, rows[chosen], ours[chosen]))
    if (chosen := ~np.isnan(theirs)).any():
        mark = {"marker": "o", "color": INK, "mfc": "none"}
        series.append(Dots(REFERENCE, mark, rows[chosen], theirs[chosen]))
    if not series:
        return message(heading, title, "No job measured this." + _failures(jobs))
    return dot_figure(heading, title, names, series, label, "One dot per job." + _failures(jobs))


def _failures(jobs: Jobs) -> str:
    count = np.count_nonzero(jobs.failed)
    return f" {count:,} of {counted(len(jobs), 'job')} failed." if count else ""
