"""How the solver approached the optimum."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from svmlab.stages.plots import scales
from svmlab.stages.plots.sheet import Panels, sheet
from svmlab.stages.plots.side import problem_name, spread
from svmlab.stages.plots.style import BLUE, CUSTOM, GREY, ORANGE, REFERENCE, Mark
from svmlab.stages.plots.words import number
from svmlab.svm import SVC

_MAX_PROBLEMS = 40
_ITERATION, _OBJECTIVE, _VIOLATION = range(3)
_OURS: Mark = {"color": BLUE}
_OTHERS: Mark = {"color": "#b5c4cf", "linewidth": 0.6}
_THEIRS: Mark = {"color": ORANGE, "linewidth": 1.0, "linestyle": (0, (4, 2))}
_TOL: Mark = {"color": GREY, "linewidth": 0.8, "linestyle": (0, (1, 1.5))}


def convergence_figure(
    model: SVC, reference: SVC | None, classes: Sequence[str], title: str
) -> Figure:
    n_problems = len(model.history_)
    # The problem that ended farthest from `tol`, or else took longest.
    hardest = int(np.argmax(model.n_iter_ if model.converged_ else model.kkt_violation_))
    others = [p for p in spread(n_problems, _MAX_PROBLEMS) if p != hardest]
    floor = model.tol * 1e-4  # An exact solution has no place on a logarithmic scale.
    curves = [_curve(model, p, floor) for p in (hardest, *others)]
    objectives: list[tuple[float, Mark]] = []
    violations: list[tuple[float, Mark]] = [(model.tol, _TOL)]

    name = f"{CUSTOM} ({model.solver_})"
    key: list[tuple[str, Mark]] = [(name, _OURS)]
    if others:
        key = [(f"{name}, hardest: {problem_name(model, hardest, classes)}", _OURS)]
        key.append(
            (
                f"{len(others)} of the other {n_problems - 1:,}"
                if len(others) < n_problems - 1
                else "the others",
                _OTHERS,
            )
        )
    if reference is not None:
        objectives.append((reference.dual_objective_[hardest], _THEIRS))
        violations.append((max(reference.kkt_violation_[hardest], floor), _THEIRS))
        key.append((f"{REFERENCE}'s result", _THEIRS))
    key.append((f"tol = {number(model.tol)}", _TOL))

    points = np.vstack(curves)
    span = scales.padded([*points[:, _OBJECTIVE], *(y for y, _ in objectives)])
    titles = ["Dual objective", "KKT violation"]
    layout = Panels(2.4, 1.6, titles, left=scales.room(span) - 0.15, gap=0.55)
    figure, (left, right) = sheet("Convergence", title, layout, key, _note(model, floor, points))
    scales.linear(left.yaxis, span)
    scales.logarithmic(right.yaxis, [*points[:, _VIOLATION], *(y for y, _ in violations)])
    _draw(left, [curve[:, [_ITERATION, _OBJECTIVE]] for curve in curves], objectives)
    _draw(right, [curve[:, [_ITERATION, _VIOLATION]] for curve in curves], violations)
    return figure


def _curve(model: SVC, problem: int, floor: float) -> np.ndarray:
    """The history, ended by the certified values."""
    end = model.n_iter_[problem], model.dual_objective_[problem], model.kkt_violation_[problem]
    curve = np.vstack([np.reshape(model.history_[problem], (-1, 3)), end])
    curve[:, _VIOLATION] = np.maximum(curve[:, _VIOLATION], floor)
    return curve[np.isfinite(curve).all(axis=1)]


def _note(model: SVC, floor: float, points: np.ndarray) -> str:
    note = "Converged: " if model.converged_ else "Not converged: "
    note += "at worst, " if len(model.history_) > 1 else ""
    note += f"violation {number(np.max(model.kkt_violation_), 2)}"
    if model.definite_:
        note += f", relative duality gap {number(np.max(model.duality_gap_), 2)}"
    if (points[:, _VIOLATION] == floor).any():
        note += f". Violations below {number(floor)} are drawn there"
    return note + "."


def _draw(panel: Axes, curves: Sequence[np.ndarray], levels: Sequence[tuple[float, Mark]]) -> None:
    span = scales.padded([0, 1, *(curve[-1, 0] for curve in curves)], 0.03)
    scales.linear(panel.xaxis, span, "iteration", integer=True)
    if curves[1:]:
        panel.add_collection(LineCollection(curves[1:], **_OTHERS), autolim=False)
    for level, line in levels:
        panel.add_artist(Line2D(span, (level, level), **line))
    dotted = None if len(curves[0]) <= 15 else [-1]  # Shows where a short history has its points.
    x, y = curves[0].T
    panel.add_artist(Line2D(x, y, **_OURS, marker="o", ms=3, markevery=dotted))
