"""Running one classifier on one case, in a process of its own."""

import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import joblib
import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.multiclass import OneVsRestClassifier

from benchmarks.datasets import TEST_ROWS, Data

OURS, SKLEARN, INTELEX, LIBLINEAR = "svmlab", "scikit-learn", "intelex", "LinearSVC"
_PEER_CACHE = 2000  # MB; ours keeps its default


class Outcome(NamedTuple):
    fit: float
    predict: float  # at least 5,000 rows
    predict_one: float
    megabytes: float  # the whole process, at its peak
    accuracy: float
    solution: Any  # ours: the violation; a peer's: its signed coefficients and intercepts


def best_time(work: Callable[[], Any], budget: float = 1.0, most: int = 30) -> tuple[float, Any]:
    """The least of as many runs as fit in the budget, and the last one's result."""
    times: list[float] = []
    while sum(times) < budget and len(times) < most:
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return min(times), result


def _model(contender: str, settings: dict[str, Any], X: Any, y: Any) -> Any:
    if contender == OURS:
        from svmlab.svm import SVC, warm_up

        warm_up(SVC(**settings), X, y)
        return SVC(**settings)
    if contender == LIBLINEAR:
        from sklearn.svm import LinearSVC

        return LinearSVC(C=settings.get("C", 1), loss="hinge", tol=1e-3)
    if contender == INTELEX:
        from sklearnex.svm import SVC as Peer
    else:
        from sklearn.svm import SVC as Peer
    settings = dict(settings)
    scheme = settings.pop("multiclass", "ovo")
    model = Peer(**settings, cache_size=_PEER_CACHE)
    clone(model).fit([[0.0], [1.0]], [0, 1])
    if scheme == "ovo":
        return model
    # scikit-learn's SVC uses one core, so its classes go on threads. intelex threads each fit.
    return OneVsRestClassifier(model, n_jobs=-1 if contender == SKLEARN else None)


def _solution(contender: str, model: Any, n_rows: int) -> Any:
    if contender in (OURS, LIBLINEAR):
        return model.kkt_violation_.max() if contender == OURS else None
    from svmlab.stages.reference import coefficients

    models = getattr(model, "estimators_", [model])
    rows = [row for one in models for row in coefficients(one, n_rows)]
    return sparse.vstack(rows), np.concatenate([np.ravel(one.intercept_) for one in models])


def _work(contender: str, settings: dict[str, Any], pipe: Any) -> None:
    warnings.simplefilter("ignore")
    X, y, X_test, y_test = pipe.recv()
    model = _model(contender, settings, X, y)
    many = X_test[np.arange(max(TEST_ROWS, len(y_test))) % len(y_test)]
    with joblib.parallel_config("threading" if contender == SKLEARN else "loky"):
        pipe.send("ready")
        fit, _ = best_time(lambda: model.fit(X, y))
        pipe.send("fitted")
        predict, labels = best_time(lambda: model.predict(many), budget=0.3)
        one, _ = best_time(lambda row=many[:1]: model.predict(row), budget=0.05, most=100)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    accuracy = float(np.mean(labels[: len(y_test)] == y_test))
    pipe.send(Outcome(fit, predict, one, megabytes, accuracy, _solution(contender, model, len(y))))


def _run(
    contender: str, settings: dict[str, Any], data: Data, limit: float | None
) -> Outcome | None:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "sklearn.svm"])
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(contender, settings, theirs))
    process.start()
    theirs.close()
    try:
        ours.send(data)
        ours.recv()
        if not ours.poll(limit):
            return None
        ours.recv()
        return ours.recv()
    finally:
        process.kill()
        process.join()


def _forms(data: Data) -> list[Data]:
    """What a peer may like: dense if that is affordable, and sparse with 32-bit indices."""
    if not sparse.issparse(data.X):
        return [data]

    def converted(convert: Callable[[Any], Any]) -> Data:
        return data._replace(X=convert(data.X), X_test=convert(data.X_test))

    narrow = converted(
        lambda X: sparse.csr_matrix((X.data, X.indices.astype("i"), X.indptr.astype("i")), X.shape)
    )
    affordable = 8 * np.prod(data.X.shape) < 2**30
    return [converted(lambda X: X.toarray()), narrow] if affordable else [narrow]


def measure(contender: str, settings: dict[str, Any], data: Data, limit: float) -> Outcome | None:
    """A peer's times are those of its better form of the data; None if it passed the limit."""
    if contender == OURS:
        return _run(contender, settings, data, None)
    best = None
    for form in _forms(data):
        outcome = _run(contender, settings, form, min(limit, best.fit + 2) if best else limit)
        if outcome:
            both = [outcome, best or outcome]
            quickest = {
                name: min(getattr(one, name) for one in both) for name in ("predict", "predict_one")
            }
            best = min(both, key=lambda one: one.fit)._replace(**quickest)
    return best
