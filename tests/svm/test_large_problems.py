"""The paths that only larger problems take: head starts, float32, stored values and threads."""

import multiprocessing
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification, make_moons
from sklearn.exceptions import ConvergenceWarning

from svmlab.svm import SVC, watching
from svmlab.svm.threads import thread_count


def generated(n_rows, n_features=10, **options):
    return make_classification(n_rows, n_features, n_informative=6, random_state=0, **options)


def wide_and_sparse(n_rows, n_features=20_000):
    X = sparse.random_array((n_rows, n_features), density=20 / n_features, format="csr", rng=0)
    return X, X @ np.random.default_rng(0).normal(size=n_features) > 0


CASES = {
    "mostly bounded": (make_moons(3500, noise=0.3, random_state=0), {}),
    "mostly free": (generated(3500), {"C": 100}),
    "large C": (make_moons(1500, noise=0.3, random_state=0), {"C": 1e5}),
    "rare class": (generated(3500, weights=[0.998], flip_y=0), {"class_weight": None}),
    "stored": (generated(2600, 80), {"C": 10}),
    "partly stored": (generated(2600, 80), {"C": 10, "cache_size": 12}),
    "many classes": (generated(1800, 60, n_classes=6), {}),
    "one-vs-rest": (generated(1500, n_classes=5), {"multiclass": "ovr"}),
    "no shrinking": (generated(1500), {"shrinking": False, "kernel": "poly"}),
    "linear": (generated(3500, 6, n_redundant=0), {"kernel": "linear", "C": 100}),
    "sparse": (wide_and_sparse(800, 300), {}),
    "sparse linear": (wide_and_sparse(600, 3000), {"kernel": "linear"}),
}
every_case = pytest.mark.parametrize("case", CASES)


@every_case
def test_the_certificate_is_that_of_plain_float64(judge, case):
    (X, y), settings = CASES[case]
    model = SVC(**settings).fit(X, y)
    objective, gap, violation = judge.certificate(model, X, y)
    assert violation.max() <= 1e-3
    np.testing.assert_allclose(model.kkt_violation_, violation, atol=1e-7)
    np.testing.assert_allclose(model.dual_objective_, objective, rtol=1e-9)
    np.testing.assert_allclose(model.duality_gap_, gap, atol=1e-8)


@every_case
def test_the_number_of_threads_changes_no_bit(case):
    (X, y), settings = CASES[case]
    one, three = (SVC(**settings, n_jobs=n_jobs).fit(X, y) for n_jobs in (1, 3))
    np.testing.assert_array_equal(one.binary_coef_.toarray(), three.binary_coef_.toarray())
    np.testing.assert_array_equal(one.kkt_violation_, three.kkt_violation_)
    np.testing.assert_array_equal(one.decision_function(X), three.decision_function(X))


@every_case
def test_labels_at_the_boundary_are_those_of_float64_however_rows_are_batched(case):
    (X, y), settings = CASES[case]
    model = SVC(**settings).fit(X, y)
    X = X.toarray() if sparse.issparse(X) else X
    labels = model.predict(X)
    a, b = X[labels == labels.min()][:70], X[labels != labels.min()][:70]
    a, b = np.resize(a, (70, X.shape[1])), np.resize(b, (70, X.shape[1]))
    for _ in range(30):  # closer to the boundary than float32 can see
        middle = (a + b) / 2
        inside = (model.labels_from(model.binary_decisions(middle)) == labels.min())[:, None]
        a, b = np.where(inside, middle, a), np.where(inside, b, middle)
    probe = np.vstack([a, b])
    expected = model.labels_from(model.binary_decisions(probe))
    np.testing.assert_array_equal(model.predict(probe), expected)
    np.testing.assert_array_equal([model.predict(row[None])[0] for row in probe], expected)


@pytest.mark.parametrize("weights", [None, [0.98]])
def test_the_linear_solver_is_exact_when_it_merges_rows(weights):
    X, y = generated(40_000, weights=weights)
    model = SVC(kernel="linear").fit(X, y)
    a = abs(model.dual_coef_[0])
    w = model.dual_coef_[0] @ X[model.support_]
    primal = w @ w / 2 + np.maximum(0, 1 - (2 * y - 1) * (X @ w + model.intercept_)).sum()
    assert primal == pytest.approx(a.sum() - w @ w / 2, rel=1e-6)
    assert model.converged_


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_sparse_data_is_never_made_dense():
    X, y = wide_and_sparse(3000, 200_000)  # 4.8 GB if it were
    for kernel in "linear", "rbf":
        assert peak_bytes(lambda k=kernel: SVC(kernel=k).fit(X, y).predict(X)) < 150e6


def test_prediction_runs_in_bounded_memory():
    X, y = generated(520, n_classes=26)
    model = SVC().fit(X, y)
    many = np.resize(X, (104_000, X.shape[1]))  # their decision values would take 270 MB
    assert peak_bytes(lambda: model.predict(many)) < 60e6
    np.testing.assert_array_equal(model.predict(many)[-520:], model.predict(X))


def test_a_large_fit_that_is_stopped_early_still_classifies():
    X, y = make_moons(20_000, noise=0.2, random_state=0)
    with pytest.warns(ConvergenceWarning):
        assert SVC(max_iter=500).fit(X, y).score(X, y) > 0.9


def intercept(n_jobs=None):
    return SVC(n_jobs=n_jobs).fit(*generated(3500)).intercept_[0]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_joblib_workers_and_forks_get_the_same_model():
    expected = intercept(2)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(intercept, [2] * 8)) == {expected}
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(intercept, [2]).get(timeout=120) == expected
    fit = joblib.delayed(SVC().fit)
    models = joblib.Parallel(2)(fit(*generated(3500)) for _ in range(2))
    assert {model.intercept_[0] for model in models} == {expected}


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_joblib_workers_share_the_cores(backend, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    cores = joblib.cpu_count()
    assert thread_count(None) == thread_count(-1) == cores
    shares = joblib.Parallel(2, backend)(joblib.delayed(thread_count)(None) for _ in range(2))
    assert max(shares) <= max(1, cores // 2)


def test_a_watcher_sees_every_problem_finish():
    seen = []
    with watching(seen.append):
        SVC().fit(*generated(1800, n_classes=4))
    assert max(progress.problems_done for progress in seen) == seen[0].n_problems == 6


def test_a_first_compilation_is_announced_and_warming_up_leaves_none(tmp_path):
    code = """
from numba.core import event
from sklearn.datasets import make_classification as generated
from svmlab.svm import SVC, warm_up
warm_up(SVC(), None, [0, 1, 2])
with event.install_recorder("numba:compile") as recorder:
    for features, classes, C in (2, 2, 1e5), (80, 2, 10), (8, 9, 1), (80, 3, 1):
        X, y = generated(3200, features, n_informative=min(features, 8), n_redundant=0,
                         n_classes=classes, n_clusters_per_class=1, random_state=0)
        SVC(C=C).fit(X, y).score(X, y)
print(len(recorder.buffer))
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True
    )
    assert done.stderr.count("compiling") == 1
    assert done.stdout.strip() == "0"
