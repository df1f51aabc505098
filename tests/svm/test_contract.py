"""What every registered solver must do, with every registered kernel."""

from functools import cache

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, make_classification
from sklearn.exceptions import ConvergenceWarning

from svmlab.svm import KERNELS, SOLVERS, SVC, row_weights

COMBINATIONS = [
    (solver, kernel)
    for solver in SOLVERS
    for kernel in KERNELS
    if (solver != "linear" or kernel == "linear")
    and (solver != "cvxopt" or KERNELS[kernel].definite)
]
every_solver = pytest.mark.parametrize("solver", SOLVERS)


@cache
def data(n_classes):
    X, y = make_classification(
        150, 6, n_informative=4, n_redundant=0, n_classes=n_classes, random_state=n_classes
    )
    X[np.random.default_rng(0).random(X.shape) < 0.7] = 0  # sparse enough to be kept sparse
    X[~X.any(axis=1), 0] = np.linspace(-1, 1, (~X.any(axis=1)).sum())
    return X, y


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
@pytest.mark.parametrize(("n_classes", "scheme"), [(2, "ovo"), (3, "ovo"), (3, "ovr")])
@pytest.mark.parametrize("C", [0.01, 1, 30])
@pytest.mark.parametrize(("solver", "kernel"), COMBINATIONS)
def test_reaches_the_optimum(judge, solver, kernel, C, n_classes, scheme, weighted, form):
    X, y = data(n_classes)
    own = np.random.default_rng(1).uniform(0.2, 3, len(y)) * (np.arange(len(y)) % 11 > 0)
    own, by_class = (own, {0: 2.5}) if weighted else (None, None)
    model = SVC(solver=solver, kernel=kernel, C=C, gamma=0.2, coef0=0.5, tol=1e-6)
    model.set_params(multiclass=scheme, class_weight=by_class).fit(form(X), y, own)

    weights = row_weights(y, by_class, own)
    objective, gap, violation = judge.certificate(model, X, y, weights)
    assert model.converged_
    assert violation.max() <= 1e-6
    np.testing.assert_allclose(model.kkt_violation_, violation, atol=1e-9)
    np.testing.assert_allclose(model.dual_objective_, objective, rtol=1e-10)
    if model.definite_:
        np.testing.assert_allclose(model.duality_gap_, gap, atol=1e-9)
        expected = judge.optimal_decisions(model, X, y, weights)
        np.testing.assert_allclose(model.binary_decisions(form(X)), expected, atol=1e-4, rtol=0)


@every_solver
def test_finds_the_hard_margin_of_iris(solver):
    X, y = load_iris(return_X_y=True)
    model = SVC(solver=solver, kernel="linear", C=np.inf, tol=1e-6).fit(X[:100, 2:], y[:100])
    np.testing.assert_allclose(model.coef_, [[1.2941, 0.8235]], atol=1e-4)
    np.testing.assert_allclose(model.intercept_, [-3.7882], atol=1e-4)
    assert model.support_.tolist() == [44, 98]
    assert model.duality_gap_[0] < 1e-5


@every_solver
def test_without_a_free_vector_the_intercept_is_the_middle_of_its_interval(solver):
    model = SVC(solver=solver, kernel="linear", C=0.001).fit([[0], [1], [3], [6]], [0, 0, 1, 1])
    np.testing.assert_allclose([model.coef_[0, 0], model.intercept_[0]], [0.008, -0.024])
    assert model.bounded_.all()


@every_solver
def test_copes_with_duplicated_rows_of_opposite_labels(judge, solver):
    X, y = make_classification(60, 4, random_state=0)
    X, y = np.vstack([X, X, X[:20]]), np.concatenate([y, y, 1 - y[:20]])
    model = SVC(solver=solver, kernel="linear", tol=1e-6).fit(X, y)
    np.testing.assert_allclose(
        model.binary_decisions(X), judge.optimal_decisions(model, X, y), atol=1e-4
    )


@pytest.mark.parametrize("limit", [{"max_iter": 3}, {"max_time": 1e-9}], ids=str)
@every_solver
def test_a_limit_leaves_a_feasible_model_and_a_warning(judge, solver, limit):
    X, y = make_classification(400, 5, random_state=0)
    model = SVC(solver=solver, kernel="linear", **limit)
    with pytest.warns(ConvergenceWarning, match=f"duality gap.*{next(iter(limit))}"):
        model.fit(X, y)
    assert not model.converged_
    assert model.n_iter_[0] <= limit.get("max_iter", np.inf)
    np.testing.assert_allclose(model.kkt_violation_, judge.certificate(model, X, y)[2])
    assert np.isfinite(model.decision_function(X)).all()


@every_solver
def test_history_ends_at_the_certificate(solver):
    model = SVC(solver=solver, kernel="linear").fit(*make_classification(400, 5, random_state=0))
    (history,) = model.history_
    assert 2 <= len(history) <= 201
    assert (np.diff(history[:, 0]) >= 0).all()
    assert history[-1].tolist() == [*model.n_iter_, *model.dual_objective_, *model.kkt_violation_]


@every_solver
def test_a_warm_start_reaches_the_same_optimum(judge, solver):
    X, y = data(3)
    model = SVC(solver=solver, kernel="linear", tol=1e-6, warm_start=True)
    for C in 0.1, 3, 0.5:
        model.set_params(C=C).fit(X, y)
        np.testing.assert_allclose(
            model.binary_decisions(X), judge.optimal_decisions(model, X, y), atol=1e-4
        )


@pytest.mark.parametrize("solver", ["cvxopt", "gradient"])
def test_too_large_a_matrix_is_refused_with_its_size_and_the_solver_to_use(solver):
    with pytest.raises(ValueError, match=r"needs \d+\.\d GB.*30,000 rows.*solver='smo'"):
        SVC(solver=solver).fit(*make_classification(30_000, 4, random_state=0))


def test_cvxopt_refuses_an_indefinite_kernel(judge):
    X, y = data(2)
    with pytest.raises(ValueError, match="positive semidefinite"):
        SVC(solver="cvxopt", kernel="sigmoid").fit(X, y)
    with pytest.raises(ValueError, match="positive semidefinite"):
        SVC(solver="cvxopt", kernel="precomputed").fit(np.tanh(X @ X.T - 1), y)


def test_the_plain_penalty_schedule_stops_short_where_the_default_converges():
    X = np.random.default_rng(0).normal(size=(30, 2))
    y, model = X[:, 0] > X[:, 1], SVC(solver="gradient", kernel="linear", C=np.inf)
    optimum = model.fit(X, y).dual_objective_[0]
    assert len(model.support_) <= 3
    plain = {"step": 1e-4, "penalty": 1, "penalty_growth": 0.1, "passes": 1000}
    model.set_params(solver_options=plain | {"shuffle": False, "multiplier": False})
    with pytest.warns(ConvergenceWarning, match="solver='smo'"):
        model.fit(X, y)
    assert model.n_iter_[0] == 1000
    assert model.dual_objective_[0] < optimum / 2
