"""Fit many random, badly scaled problems, and check that each ends honestly and soon.

Run `python -m benchmarks.stress`. A fit must converge, warn, or raise one of the documented
errors. A claim of convergence is checked in extended precision.
"""

import argparse
import time
import warnings
from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from svmlab.svm import KERNELS, SVC, warm_up

_TOO_LONG = 20  # seconds, for at most 600 rows


def draw(seed: int, solver: str) -> tuple[SVC, Any, np.ndarray]:
    rng = np.random.default_rng(seed)
    n_classes, n_features = rng.choice([2, 2, 2, 3]), rng.integers(1, 12)
    y = np.arange(max(n_classes, int(2 * 300 ** rng.random()))) % n_classes
    X = rng.normal(size=(len(y), n_features))
    X += rng.uniform(0, 3) * rng.normal(size=(n_classes, n_features))[y]
    if rng.random() < 0.3:  # duplicates, some with another label
        X[rng.integers(len(y), size=len(y) // 3)] = X[rng.integers(len(y), size=len(y) // 3)]
    if rng.random() < 0.2:
        X = np.round(X) * (rng.random(X.shape) < 0.3)
    if rng.random() < 0.3:
        X[:, rng.random(n_features) < 0.4] = rng.integers(3)
    X *= 10 ** rng.uniform(-6, 6, rng.choice([1, n_features]))
    gammas: list[Any] = ["scale", "scale", "auto", 10 ** rng.uniform(-3, 2)]
    kernels = [name for name, kind in KERNELS.items() if kind.definite or solver != "cvxopt"]
    model = SVC(
        kernel=str(rng.choice(kernels)),
        C=np.inf if rng.random() < 0.05 else 10 ** rng.uniform(-4, 6),
        gamma=gammas[rng.integers(len(gammas))],
        degree=int(rng.integers(1, 5)),
        coef0=float(rng.integers(2)),
        multiclass="ovr",
        solver=solver,
    )
    return model, sparse.csr_array(X) if rng.random() < 0.2 else X, y


def true_violation(model: SVC, X: Any, y: np.ndarray) -> float:
    X = (X.toarray() if sparse.issparse(X) else X).astype(np.longdouble)
    if model.kernel == "rbf":
        K = np.exp(-model.gamma_ * np.square(X[:, None] - X).sum(axis=2))
    elif model.kernel == "linear":
        K = (X - X.mean(axis=0)) @ (X - X.mean(axis=0)).T
    else:
        u = model.gamma_ * (X @ X.T) + model.coef0
        K = u**model.degree if model.kernel == "poly" else np.tanh(u)
    worst = 0.0
    for label, row in zip(model.classes_[-len(model.intercept_) :], model.dual_coef_, strict=True):
        signs, coef = np.where(y == label, 1, -1), np.zeros(len(y))
        coef[model.support_] = row.toarray() if sparse.issparse(row) else row
        a, gradient = signs * coef, signs - K @ coef
        if a.min() < 0 or a.max() > model.C or abs(coef.sum()) > 1e-9 * a.sum():
            return np.inf
        rises = np.where(signs > 0, a < model.C, a > 0)
        falls = np.where(signs > 0, a > 0, a < model.C)
        worst = max(worst, float(gradient[rises].max() - gradient[falls].min()))
    return worst


def outcome(model: SVC, X: Any, y: np.ndarray) -> str:
    """How the fit ended. Faults begin with FAULT."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            scores = model.fit(X, y).decision_function(X)
        except Exception as error:
            known = [cause for cause in ("not separable", "overflow") if cause in str(error)]
            return f"refused: {known[0]}" if known else f"FAULT: {error!r}"
    figures = scores, model.duality_gap_, model.kkt_violation_
    if not all(np.isfinite(values).all() for values in figures):
        return "FAULT: a value is not finite"
    if [warning.category for warning in caught] != [ConvergenceWarning] * (not model.converged_):
        return f"FAULT: warned {[str(warning.message) for warning in caught]}"
    if not model.converged_:
        return "warned: " + ("beyond float64" if "Float64" in str(caught[0].message) else "slow")
    violation = true_violation(model, X, y)
    return "converged" if violation <= model.tol else f"FAULT: the violation is {violation:.3g}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--solver", default="auto")
    options = parser.parse_args()
    for kernel in "rbf", "linear":
        warm_up(SVC(kernel=kernel), None, range(3))
    tally: Counter[str] = Counter()
    longest = 0.0
    for seed in range(options.first_seed, options.first_seed + options.problems):
        model, X, y = draw(seed, options.solver)
        started = time.perf_counter()
        result = outcome(model, X, y)
        seconds = time.perf_counter() - started
        result = f"FAULT: took {seconds:.0f} s" if seconds > _TOO_LONG else result
        if result.startswith("FAULT"):
            print(f"seed {seed}, {X.shape}, {model}: {result}", flush=True)
        tally[result.split(":")[0] if result.startswith("FAULT") else result] += 1
        longest = max(longest, seconds)
    print(*(f"{count:5} {result}" for result, count in tally.most_common()), sep="\n")
    print(f"The longest took {longest:.1f} s.")
    return int(tally["FAULT"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
