"""Saying why a fit has not converged, and what to do about it."""

from typing import Any

import numpy as np
from scipy import sparse

from svmlab.svm.solution import Solution


def explain(model: Any, X: Any, solutions: list[Solution], out_of_time: bool) -> str:
    short = [one for one in solutions if not one.certificate.violation <= model.tol]
    where = f" in {len(short)} of {len(solutions)} binary problems" if len(solutions) > 1 else ""
    return (
        f"solver={model.solver_!r} did not converge{where}: the KKT violation is "
        f"{model.kkt_violation_.max():.3g} against tol={model.tol:g}, and the relative duality gap "
        f"{model.duality_gap_.max():.3g}. {_remedy(model, X, short, out_of_time)}"
    )


def _remedy(model: Any, X: Any, short: list[Solution], out_of_time: bool) -> str:
    if out_of_time:
        return f"It reached max_time={model.max_time:g} seconds; raise that."
    if any(0 <= model.max_iter <= one.iterations for one in short):
        return f"It reached max_iter={model.max_iter}; raise that."
    if any(one.beyond_float64 or 10 * one.certificate.noise > model.tol for one in short):
        return (
            f"Float64 cannot resolve this problem so finely.{_column_scales(model, X)} "
            "Scale the features, lower C or raise tol."
        )
    if model.solver_ == "gradient":
        return f"Use solver='smo', which copes with harder problems.{_column_scales(model, X)}"
    return f"It stopped making progress.{_column_scales(model, X)} Scale the features or lower C."


def _column_scales(model: Any, X: Any) -> str:
    if callable(model.kernel) or model.kernel == "precomputed":
        return ""
    scales = abs(X).max(axis=0)
    scales = np.ravel(scales.toarray() if sparse.issparse(scales) else scales)
    smallest = np.where(scales > 0, scales, np.inf).argmin()
    names = getattr(model, "feature_names_in_", range(len(scales)))
    return (
        f" Column scales run from {scales[smallest]:.3g} (column {names[smallest]}) "
        f"to {scales.max():.3g} (column {names[scales.argmax()]})."
    )
