"""Inputs on which SVM programs are known to hang, or to give wrong answers."""

import pickle
import signal
import subprocess
import sys
import time
import warnings

import numpy as np
import pytest
from scipy import sparse
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning

from svmlab.svm import SOLVERS, SVC

XOR = [[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]


def generated(*shape, **options):
    return datasets.make_classification(*shape, random_state=0, **options)


def fit_noting_warnings(model, X, y):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        model.fit(X, y)
    assert model.converged_ == (not caught)
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("solver", ["auto", "smo", "cvxopt"])
def test_unscaled_data_with_a_large_C_reaches_the_optimum(solver):
    model = SVC(kernel="linear", C=100, solver=solver).fit(
        *datasets.load_breast_cancer(return_X_y=True)
    )
    assert model.dual_objective_[0] == pytest.approx(2892.09, abs=0.01)


def test_the_gradient_solver_gives_up_on_unscaled_data_and_names_smo():
    with pytest.warns(ConvergenceWarning, match="solver='smo'"):
        SVC(kernel="linear", C=100, solver="gradient").fit(
            *datasets.load_breast_cancer(return_X_y=True)
        )


@pytest.mark.parametrize("solver", ["auto", "smo", "cvxopt"])
def test_one_huge_column_gives_a_usable_model_and_names_the_scales(solver):
    X, y = generated(500, 5, flip_y=0.1)
    best = SVC(kernel="linear", C=25).fit(X, y).score(X, y)
    X[:, 0] *= 1e7
    model = SVC(kernel="linear", C=25, solver=solver)
    with pytest.warns(ConvergenceWarning, match=r"Column scales .*e\+07 \(column 0\)"):
        model.fit(X, y)
    assert model.score(X, y) > best - 0.02


@pytest.mark.parametrize("solver", ["smo", "cvxopt"])
def test_two_nearly_equal_huge_rows_do_not_hang(solver):
    X = [[5, 77777], [6, 77777]]
    model = SVC(kernel="poly", degree=2, gamma="auto", solver=solver)
    message = fit_noting_warnings(model, X, [0, 1])
    assert np.isfinite(model.decision_function(X)).all()
    assert "Float64" in message or model.predict(X).tolist() == [0, 1]


@pytest.mark.parametrize("solver", ["auto", "smo", "cvxopt"])
@pytest.mark.parametrize(
    ("X", "y"),
    [XOR, generated(3000, 5, flip_y=0.1), ([[1], [1], [2]], [0, 1, 1]), ([[0], [0]], [0, 1])],
    ids=["xor", "noisy", "contradictory", "all zero"],
)
def test_a_hard_margin_that_does_not_exist_is_refused(solver, X, y):
    if solver == "cvxopt":
        X, y = X[:200], y[:200]
    with pytest.raises(ValueError, match=r"not separable with this kernel.*finite C"):
        SVC(kernel="linear", C=np.inf, solver=solver).fit(X, y)


def test_a_hard_margin_exists_where_the_kernel_separates():
    assert SVC(C=np.inf).fit(*XOR).predict(XOR[0]).tolist() == XOR[1]
    with pytest.raises(ValueError, match="not separable"):
        SVC(C=np.inf, gamma=0.01).fit(*datasets.make_moons(1000, noise=0.5, random_state=0))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_huge_shift_changes_no_decision_value(kernel, form):
    X, y = generated(300, 4)
    model = SVC(kernel=kernel, gamma=0.5, tol=1e-5)
    expected = model.fit(X, y).decision_function(X)
    np.testing.assert_allclose(
        model.fit(form(X + 1e8), y).decision_function(X + 1e8), expected, atol=1e-4
    )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_clusters_far_apart_keep_their_fine_structure(judge, form):
    X, y = generated(600, 4)
    X = np.hstack([X, np.zeros((600, 20))])
    X[:, 0] += np.arange(600) % 3 * 1e9
    model = SVC(gamma=0.5, tol=1e-6).fit(form(X), y)
    assert judge.certificate(model, X, y)[2][0] <= 1e-6
    np.testing.assert_array_equal(model.predict(form(X)), model.decision_function(form(X)) >= 0)


@pytest.mark.parametrize("solver", ["smo", "cvxopt", "gradient"])
def test_overflow_is_an_error_that_names_scaling(solver):
    X, y = generated(20, 4)
    with pytest.raises(ValueError, match=r"overflow.*Scale"):
        SVC(kernel="poly", degree=60, gamma=1, solver=solver).fit(X * 1e6, y)


def test_overflow_in_prediction_is_an_error_too():
    X, y = generated(200, 4)
    with pytest.raises(ValueError, match="overflow"):
        SVC(kernel="poly").fit(X, y).predict(X * 1e200)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("scheme", ["ovo", "ovr"])
@pytest.mark.parametrize("absent", range(3))
def test_a_class_without_weight_keeps_its_column_and_is_never_predicted(solver, scheme, absent):
    X, y = datasets.load_iris(return_X_y=True)
    model = SVC(kernel="linear", solver=solver, multiclass=scheme, class_weight={absent: 0}).fit(
        X, y
    )
    probe = np.vstack([X, np.random.default_rng(0).normal(0, 30, (200, 4))])
    assert absent not in model.predict(probe)
    np.testing.assert_array_equal(
        model.decision_function(probe).argmax(axis=1), model.predict(probe)
    )
    assert model.score(X[y != absent], y[y != absent]) > 0.95


@pytest.mark.parametrize("weights", [[0, 0, 0, 0], [1, 1, 0, 0], [1, -1, 1, 1], [1, np.nan, 1, 1]])
def test_unusable_sample_weights_are_named(weights):
    with pytest.raises(ValueError, match="sample_weight"):
        SVC().fit(*XOR, sample_weight=weights)


def test_the_attributes_rebuild_the_decision_values_whichever_class_comes_first(judge):
    X, y = generated(200, 4)
    results = []
    for order in np.argsort(y), np.argsort(-y):
        model = SVC(tol=1e-8).fit(X[order], y[order])
        K = judge.kernel_matrix(model, X, model.support_vectors_)
        results += [K @ model.dual_coef_[0] + model.intercept_, model.decision_function(X)]
    np.testing.assert_allclose(results, [results[0]] * 4, atol=1e-6)


def test_a_tolerance_finer_than_float64_is_not_claimed():
    with pytest.warns(ConvergenceWarning, match="Float64"):
        model = SVC(tol=1e-18).fit(*generated(300, 4))
    assert model.kkt_violation_[0] < 1e-12


def test_a_pickled_model_is_the_same_in_a_new_process():
    X, y = generated(300, 6, n_informative=4, n_classes=3)
    model = SVC().fit(X, y)
    code = (
        "import pickle, sys; model, X = pickle.load(sys.stdin.buffer);"
        "pickle.dump((model.decision_function(X), model.dual_coef_), sys.stdout.buffer)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps((model, X)))
    scores, coef = pickle.loads(output)
    np.testing.assert_array_equal(scores, model.decision_function(X))
    np.testing.assert_array_equal(coef, model.dual_coef_)


def test_a_model_of_a_newer_format_is_refused():
    state = SVC().fit(*XOR).__getstate__() | {"format_version": 2}
    with pytest.raises(ValueError, match=r"format 2.*Upgrade"):
        SVC().__setstate__(state)


@pytest.mark.parametrize("n_classes", [2, 12])
def test_ctrl_c_stops_a_long_fit(n_classes):
    code = f"""
import numpy as np
from svmlab.svm import SVC, watching
rng, model = np.random.default_rng(0), SVC(C=100)
with watching(lambda progress: print("fitting", flush=True)):
    model.fit(rng.normal(size=(150_000, 30)), rng.integers({n_classes}, size=150_000))
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as child:
        child.stdout.readline()
        time.sleep(1.5)
        child.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in child.communicate(timeout=60)[1]  # the fit takes far longer


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_hashed_features_cost_nothing_and_change_nothing(kernel):
    rng = np.random.default_rng(0)
    narrow, y = (
        sparse.random_array((500, 4000), density=0.01, format="csr", rng=0),
        np.arange(400) % 40,
    )
    columns = np.sort(rng.choice(2**30, 4000, replace=False))
    wide = sparse.csr_array((narrow.data, columns[narrow.indices], narrow.indptr), (500, 2**30))
    model = SVC(kernel=kernel, gamma=0.1, tol=1e-8)
    expected = model.fit(narrow[:400], y).binary_decisions(narrow)
    np.testing.assert_allclose(model.fit(wide[:400], y).binary_decisions(wide), expected, atol=1e-6)


def test_a_sparse_index_beyond_the_width_is_refused():
    X = sparse.csr_array((np.ones(4), [0, 1, 2, 10**8], range(5)), (4, 100))
    with pytest.raises(ValueError, match="beyond its width"):
        SVC().fit(X, [0, 1, 0, 1])


def test_when_no_plane_beats_a_constant_few_rows_are_free():
    X, y = generated(3000, 8)[0], np.random.default_rng(0).random(3000) < 0.1
    model = SVC(kernel="linear").fit(X, y)
    assert model.dual_objective_[0] == pytest.approx(2 * y.sum())
    assert (~model.bounded_).sum() <= 18


def test_a_warm_start_does_not_hide_a_hard_margin():
    X, y = generated(200, 5, flip_y=0.2)
    model = SVC(kernel="linear", C=1e4, warm_start=True).fit(X, y)
    assert model.set_params(C=np.inf).fit((X + 20 * y[:, None]) * 1e5, y).converged_


def test_the_default_gamma_suits_any_scale():
    X, y = generated(200, 5)
    np.testing.assert_array_equal(
        SVC().fit(X * 1e-150, y).predict(X * 1e-150), SVC().fit(X, y).predict(X)
    )
