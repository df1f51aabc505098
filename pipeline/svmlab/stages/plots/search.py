"""The result of a search over C and gamma."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from svmlab.stages.plots.scores import Scores, Setting, score_line, score_map
from svmlab.stages.plots.style import styled
from svmlab.stages.plots.words import number, power

_HEADING = "Grid search"


@styled()
def search_figure(search: Any, *, title: str = "") -> Figure:
    """A heat map, or a line if only one of the two varies, of an `SVCCV` or its `cv_results_`."""
    results = getattr(search, "cv_results_", search)
    searched = {
        name: np.asarray(results[f"param_{name}"], dtype=float)
        for name in ("gamma", "C")
        if f"param_{name}" in results
    }
    means = np.asarray(results["mean_test_score"], dtype=float)
    best = getattr(search, "best_index_", None)
    best = np.nanargmax(means) if best is None else best
    varied = {name: v for name, v in searched.items() if len(set(v)) > 1} or {"C": searched["C"]}
    levels, places = zip(*(np.unique(v, return_inverse=True) for v in varied.values()), strict=True)

    def grid(values: Any) -> np.ndarray:
        cells = np.full([len(each) for each in levels], np.nan)
        cells[places] = values
        return cells

    scoring = getattr(search, "scoring", None) or "accuracy"
    scores = Scores(
        mean=grid(means),
        spread=grid(results.get("std_test_score", np.nan) if len(varied) == 1 else np.nan),
        failed=(grid(np.isnan(means)) == 1).astype(int),
        best=tuple(place[best] for place in places),
        best_name=", ".join(f"{n} = {number(v[best], 4)}" for n, v in reversed(searched.items())),
        label=f"CV {scoring if isinstance(scoring, str) else 'score'}",
        spread_label="standard deviation over folds",
    )
    settings = [Setting(name, _spelled(v), v) for name, v in zip(varied, levels, strict=True)]
    if len(settings) == 1:
        return score_line(_HEADING, title, settings[0], scores)
    return score_map(_HEADING, title, settings[0], settings[1], scores)


def _spelled(values: np.ndarray) -> list[str]:
    mantissas, exponents = np.frexp(values)
    if (mantissas == 0.5).all():
        return [power(2, exponent - 1) for exponent in exponents]
    return [number(value) for value in values]
