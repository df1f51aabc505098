"""LIBSVM's published results on two of its data sets."""

import numpy as np
import pytest
from sklearn import svm
from sklearn.datasets import load_svmlight_files
from sklearn.preprocessing import MinMaxScaler

from svmlab.svm import SVC, adopt


@pytest.fixture
def load(request):
    def load(name, scaled):
        train = request.config.rootpath.parent / "shared" / "data" / name
        if not train.exists():
            pytest.skip("the public data sets are absent")
        test = train.with_suffix(".t") if name == "svmguide1" else train
        X, y, X_test, y_test = load_svmlight_files([train, test])
        if scaled:
            scaler = MinMaxScaler((-1, 1)).fit(X.toarray())
            X, X_test = scaler.transform(X.toarray()), scaler.transform(X_test.toarray())
        return X, y, X_test, y_test

    return load


@pytest.mark.parametrize(
    ("name", "scaled", "gamma", "objective"),
    [
        ("heart_scale", False, 1 / 13, 100.877286),
        ("svmguide1", False, 0.25, 1061.528918),
        ("svmguide1", True, 0.25, 507.307046),
    ],
)
def test_reproduces_the_objectives(load, name, scaled, gamma, objective):
    model = SVC(gamma=gamma).fit(*load(name, scaled)[:2])
    assert model.dual_objective_[0] == pytest.approx(objective, rel=1e-6)


@pytest.mark.parametrize(
    ("name", "scaled", "settings", "correct"),
    [
        ("heart_scale", False, {"gamma": 1 / 13}, 234),
        ("svmguide1", False, {"gamma": 0.25}, 2677),
        ("svmguide1", True, {"gamma": 2, "C": 2}, 3875),
    ],
)
def test_reproduces_the_counts(load, name, scaled, settings, correct):
    X, y, X_test, y_test = load(name, scaled)
    assert (SVC(**settings).fit(X, y).predict(X_test) == y_test).sum() == correct


def test_the_published_3846_owes_one_row_to_libsvms_tolerance(load):
    X, y, X_test, y_test = load("svmguide1", scaled=True)
    models = svm.SVC(gamma=0.25), svm.SVC(gamma=0.25, tol=1e-8), SVC(gamma=0.25, tol=1e-8)
    assert [(m.fit(X, y).predict(X_test) == y_test).sum() for m in models] == [3846, 3845, 3845]


def test_the_published_3827_comes_from_a_solution_short_of_the_optimum(load):
    X, y, X_test, y_test = load("svmguide1", scaled=False)
    X, X_test = X.toarray(), X_test.toarray()
    theirs, ours = svm.SVC(kernel="linear").fit(X, y), SVC(kernel="linear").fit(X, y)
    coef = np.zeros((1, len(y)))
    coef[0, theirs.support_] = theirs.dual_coef_
    certified = adopt(SVC(kernel="linear"), X, y, coef, theirs.intercept_)
    assert [(m.predict(X_test) == y_test).sum() for m in (certified, ours)] == [3827, 3825]
    assert certified.kkt_violation_[0] > 0.01
    assert ours.duality_gap_[0] < 1e-7 < certified.duality_gap_[0]
    assert ours.dual_objective_[0] > certified.dual_objective_[0]
