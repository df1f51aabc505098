"""Fit, score and store a classifier: ours, or the reference on the very same problem."""

import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score

from svmlab.stages import reference
from svmlab.stages.child import ChildError, ChildLost, call_in_child
from svmlab.stages.classifier import classifier, supervised
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Prepared, Result
from svmlab.stages.settings import Settings
from svmlab.svm import adopt, resolve_gamma, row_weights, warm_up

HISTORY_POINTS = 100
WRITTEN_FEATURES = 4  # a separating plane of more is too long to read


def fit_custom(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    prepared = Prepared(inputs["prepare"])
    X, y = prepared.rows("train")
    X_scored, _ = prepared.rows(prepared.scored_on)
    model = classifier(settings, inputs, y, **settings.effort())
    with supervised(report) as notes:
        warm_up(model, X, y)
        start = time.perf_counter()
        model.fit(X, y)
        fitted = time.perf_counter()
        report("predicting")
        decisions = model.binary_decisions(X_scored)
        seconds = {"fit": fitted - start, "predict": time.perf_counter() - fitted}
        train_labels = model.predict(X) if prepared.scored_on == "test" else None
    _store(
        Result(out),
        prepared,
        model,
        decisions,
        train_labels,
        seconds,
        name=f"{model.kernel} C={model.C:g} {model.solver_}",
        solver=model.solver_,
        converged=bool(model.converged_),
        history=_slowest_history(model),
        plane=_plane(model, prepared.facts["features"]),
        notes=notes,
    )


def fit_reference(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    """Whatever goes wrong with the reference is a result too: ours is still worth recording."""
    prepared = Prepared(inputs["prepare"])
    X, y = prepared.rows("train")
    X_test = prepared.array("X_test") if prepared.scored_on == "test" else None
    template = classifier(settings, inputs, y)
    parameters = template.get_params() | {"gamma": resolve_gamma(template.gamma, X)}
    arguments = (parameters, X, y, row_weights(y, template.class_weight, None), X_test)
    try:
        solution = call_in_child(reference.solve, arguments, settings.reference.max_time, report)
        model = adopt(template, X, y, solution.coef, solution.intercept)
    except ChildError as error:
        Result(out).save_facts(failure=f"scikit-learn {error}", retry=isinstance(error, ChildLost))
        return
    except ValueError as error:
        Result(out).save_facts(failure=f"scikit-learn's solution cannot be checked: {error}")
        return
    on_train = solution.train_decisions
    train_labels = None if on_train is None else model.labels_from(on_train)
    _store(Result(out), prepared, model, solution.decisions, train_labels, solution.seconds)


def _store(
    result: Result,
    prepared: Prepared,
    model: Any,
    decisions: np.ndarray,
    train_labels: np.ndarray | None,
    seconds: dict[str, float],
    **facts: Any,
) -> None:
    """`decisions` are for the scored rows, and `train_labels` are given if those are others."""
    labels = model.labels_from(decisions)
    on_train = labels if train_labels is None else train_labels
    metrics = {"accuracy_train": np.mean(on_train == prepared.array("y_train"))}
    if train_labels is not None:
        metrics |= _test_scores(prepared.array("y_test"), labels)
    metrics |= _solution_metrics(model) | {f"{k}_seconds": v for k, v in seconds.items()}
    result.save_estimator(model)
    result.save_arrays(
        decisions=decisions, labels=labels, support=model.support_, gaps=model.duality_gap_
    )
    result.save_facts(metrics=metrics, definite=bool(model.definite_), **facts)


def _test_scores(y: np.ndarray, labels: np.ndarray) -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # of rare classes missing from the test rows
        return {
            "accuracy_test": np.mean(labels == y),
            "balanced_accuracy_test": balanced_accuracy_score(y, labels),
            "f1_macro_test": f1_score(y, labels, average="macro"),
        }


def _solution_metrics(model: Any) -> dict[str, Any]:
    """Over several binary problems the objectives add up, and the worst certificate counts."""
    bounded = int(model.bounded_.sum())
    metrics = {
        "n_support": len(model.support_),
        "n_support_free": len(model.support_) - bounded,
        "n_support_bounded": bounded,
        "dual_objective": model.dual_objective_.sum(),
        "duality_gap": model.duality_gap_.max(),
        "kkt_violation": model.kkt_violation_.max(),
    }
    if (w := _normal(model)) is not None and w.any():
        metrics["margin_width"] = 2 / np.linalg.norm(w)
    return metrics


def _normal(model: Any) -> np.ndarray | None:
    """The vector w of a model that is one plane, w'x + b = 0."""
    if model.kernel != "linear" or len(model.intercept_) > 1:
        return None
    return np.asarray(model.coef_.sum(axis=0)).ravel()  # its one row, be it dense or sparse


def _plane(model: Any, features: list[str]) -> str | None:
    w = _normal(model)
    if w is None or len(w) > WRITTEN_FEATURES:
        return None
    terms = [f"{weight:+.4g} {name}" for weight, name in zip(w, features, strict=True)]
    return f"{' '.join(terms)} {model.intercept_[0]:+.4g} = 0".removeprefix("+")


def _slowest_history(model: Any) -> list[dict[str, float]]:
    history = model.history_[int(np.argmax(model.n_iter_))]
    kept = np.linspace(0, len(history) - 1, min(len(history), HISTORY_POINTS)).round().astype(int)
    return [
        {"iteration": int(iteration), "dual_objective": objective, "kkt_violation": violation}
        for iteration, objective, violation in history[kept]
    ]
