"""svmlab.SVC in the place of scikit-learn's."""

import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmlab import SVC, SVCCV


def data(n_classes=3, n_rows=240):
    return make_classification(n_rows, 6, n_informative=4, n_classes=n_classes, random_state=0)


def weight_equivalence(estimator):
    """As in scikit-learn, gamma="scale" ignores weights, and folds differ for repeated rows."""
    if isinstance(estimator, SVC) and estimator.gamma != "scale":
        return {}
    return {f"check_sample_weight_equivalence_on_{form}_data": "" for form in ("dense", "sparse")}


@parametrize_with_checks(
    [
        SVC(),
        SVC(gamma=0.5, tol=1e-10),
        SVC(kernel="linear", gamma=1, multiclass="ovr", tol=1e-10),
        SVCCV(Cs=[1, 10], gammas=["scale"], cv=2),
    ],
    expected_failed_checks=weight_equivalence,
)
def test_passes_scikit_learns_checks(estimator, check):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        check(estimator)


def test_has_scikit_learns_parameters_and_defaults():
    theirs = svm.SVC().get_params()
    del theirs["probability"]
    assert theirs.items() <= SVC().get_params().items()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_attributes_have_scikit_learns_shapes_and_signs(kernel, n_classes, form):
    X, y = data(n_classes)
    X, y = form(X), np.array(["d", "a", "c", "b"])[y]
    settings = {"kernel": kernel, "tol": 1e-7, "class_weight": "balanced", "C": 0.3}
    ours, theirs = SVC(**settings).fit(X, y), svm.SVC(**settings).fit(X, y)
    exact = ["classes_", "support_", "n_support_", "shape_fit_", "n_features_in_", "fit_status_"]
    for name in exact:
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    close = ["dual_coef_", "intercept_", "support_vectors_", "class_weight_"]
    for name in close + ["coef_"] * (kernel == "linear"):
        a, b = getattr(ours, name), getattr(theirs, name)
        assert sparse.issparse(a) == sparse.issparse(b)
        assert abs(a - b).max() < 2e-3, name
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert hasattr(ours, "coef_") == (kernel == "linear")
    for shape, ties in ("ovo", False), ("ovr", False), ("ovr", True):
        for model in ours, theirs:
            model.set_params(decision_function_shape=shape, break_ties=ties)
        np.testing.assert_array_equal(ours.predict(X * 0.7), theirs.predict(X * 0.7))
        np.testing.assert_allclose(
            ours.decision_function(X), theirs.decision_function(X), atol=1e-3
        )


def test_one_vs_rest_is_one_binary_classifier_for_each_class():
    X, y = data(4)
    ours = SVC(multiclass="ovr", tol=1e-7).fit(X, y)
    theirs = OneVsRestClassifier(svm.SVC(tol=1e-7)).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    np.testing.assert_array_equal(ours.predict(X), theirs.predict(X))
    assert ours.dual_coef_.shape == (4, len(ours.support_))


def test_works_in_a_pipeline_a_search_and_a_calibrator():
    X, y = data()
    grid = {"svc__C": [0.1, 10]}
    ours = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid).fit(X, y)
    theirs = GridSearchCV(make_pipeline(StandardScaler(), svm.SVC()), grid).fit(X, y)
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_)
    a, b = (CalibratedClassifierCV(m, ensemble=False).fit(X, y) for m in (SVC(), svm.SVC()))
    np.testing.assert_allclose(a.predict_proba(X), b.predict_proba(X), atol=5e-3)


@pytest.mark.parametrize("cache_size", [200, 0.01])
def test_precomputed_and_callable_kernels_match_the_built_in_one(judge, cache_size):
    X, y = data()
    built_in = SVC(gamma=0.2, tol=1e-8).fit(X, y)
    expected = built_in.decision_function(X[:50] + 0.1)

    def kernel(A, B):
        return judge.kernel_matrix(built_in, A, B)

    given = SVC(kernel=kernel, tol=1e-8, cache_size=cache_size).fit(X, y)
    np.testing.assert_allclose(given.decision_function(X[:50] + 0.1), expected, atol=1e-6)
    stored = SVC(kernel="precomputed", tol=1e-8).fit(kernel(X, X), y)
    np.testing.assert_allclose(
        stored.decision_function(kernel(X[:50] + 0.1, X)), expected, atol=1e-6
    )
    scores = cross_val_score(SVC(kernel="precomputed"), kernel(X, X), y)
    np.testing.assert_allclose(scores, cross_val_score(SVC(gamma=0.2), X, y))


def test_a_callable_kernel_takes_any_objects():
    def shared_letters(A, B):
        return [[len(set(a) & set(b)) for b in B] for a in A]

    model = SVC(kernel=shared_letters).fit(["aab", "abc", "xyz", "zzy"], [0, 0, 1, 1])
    assert model.predict(["cab", "yxx"]).tolist() == [0, 1]
    frame = pd.DataFrame({"word": ["aab", "abc", "xyz", "zzy"], "size": 3}, index=[7, 5, 3, 1])
    model = SVC(kernel=lambda A, B: shared_letters(A.word, B.word)).fit(frame, [0, 0, 1, 1])
    assert model.predict(frame).tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("fitted_on", [np.asarray, sparse.csr_array])
def test_predicts_alike_on_every_form_of_input(kernel, fitted_on):
    X, y = data()
    X = np.round(X) * (abs(X) > 1.5)
    model = SVC(kernel=kernel).fit(fitted_on(X), y)
    forms = (
        np.float32,
        np.int16,
        pd.DataFrame,
        np.asfortranarray,
        sparse.csc_array,
        np.ndarray.tolist,
    )
    for form in forms:
        np.testing.assert_array_equal(model.predict(form(X)), model.predict(X))


def test_leaves_the_callers_data_as_it_was():
    X, y = data()
    unsorted = sparse.csr_array(
        (X[:, ::-1].ravel(), np.tile(np.arange(6)[::-1], 240), np.arange(241) * 6)
    )
    before = unsorted.indices.copy(), y.copy()
    np.testing.assert_allclose(SVC().fit(unsorted, y).intercept_, SVC().fit(X, y).intercept_)
    np.testing.assert_array_equal(unsorted.indices, before[0])
    np.testing.assert_array_equal(y, before[1])


@pytest.mark.parametrize(
    "bad",
    [
        {"C": -1},
        {"C": np.nan},
        {"kernel": "gauss"},
        {"gamma": "large"},
        {"degree": 2.5},
        {"tol": 0},
        {"n_jobs": 0},
        {"solver": "newton"},
        {"solver": "linear"},
        {"solver_options": {"step": 1}},
        {"solver": "gradient", "solver_options": {"step": -1}},
    ],
    ids=str,
)
def test_a_bad_parameter_is_named_in_one_line(bad):
    with pytest.raises(ValueError, match=next(iter(bad)).split("_")[0]) as error:
        SVC(**bad).fit(*data())
    assert "\n" not in str(error.value)


def test_a_failed_fit_leaves_the_last_model_whole():
    X, y = data()
    model = SVC().fit(X, y)
    expected = model.predict(X)
    with pytest.raises(ValueError, match="overflow"):
        model.set_params(kernel="poly", degree=400, gamma=9).fit(X[:, :2], y == 0)
    np.testing.assert_array_equal(model.predict(X), expected)


def test_using_the_classifier_loads_none_of_the_pipelines_libraries():
    code = (
        "import sys, svmlab; svmlab.SVC().fit([[0], [1]], [0, 1]);"
        "print(*{'hydra', 'mlflow', 'dvc', 'matplotlib', 'cvxopt'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
