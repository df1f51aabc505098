"""The articles' experiments, published results, and a reference that solves our very problem."""

import itertools

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from svmlab.errors import UserError

SOLVERS = ["cvxopt", "smo", "gradient"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_kernel_binary_gives_the_articles_figures(compute, solver):
    summary = compute("experiment=kernel_binary", f"solver={solver}")["compare"].facts
    assert summary["verdict"] == "agree"
    for side in ("custom", "reference"):
        assert summary["metrics"][f"{side}/accuracy_train"] == pytest.approx(0.9108)
        assert abs(summary["metrics"][f"{side}/n_support"] - 1814) <= 2


@pytest.mark.parametrize("solver", SOLVERS)
def test_kernel_multiclass_gives_the_articles_figures(compute, solver):
    summary = compute("experiment=kernel_multiclass", f"solver={solver}")["compare"].facts
    assert summary["verdict"] == "agree"
    assert summary["metrics"]["custom/accuracy_train"] == pytest.approx(0.65)
    assert summary["metrics"]["reference/accuracy_train"] == pytest.approx(0.65)


def widest_margin(X, y):
    """In the plane, the best line is normal to a gap between the classes or along an edge."""
    steps = np.array([a - b for a, b in itertools.combinations(X, 2)])
    normals = np.vstack([steps, -steps, steps[:, ::-1] * [1, -1], steps[:, ::-1] * [-1, 1]])
    heights = X @ (normals / np.linalg.norm(normals, axis=1, keepdims=True)).T
    return (heights[y == y.max()].min(axis=0) - heights[y == y.min()].max(axis=0)).max()


@pytest.mark.parametrize("solver", SOLVERS)
def test_hard_margin_finds_the_widest_margin(compute, solver):
    results = compute("experiment=hard_margin", f"solver={solver}")
    summary, prepared = results["compare"].facts, results["prepare"]
    width = widest_margin(prepared.array("X_train"), prepared.array("y_train"))
    assert summary["verdict"] == "agree"
    assert summary["metrics"]["custom/margin_width"] == pytest.approx(width, rel=2e-3)
    assert summary["metrics"]["custom/n_support"] in (2, 3)
    assert summary["metrics"]["custom/accuracy_train"] == 1
    assert summary["plane"].endswith(" = 0")


def test_classes_that_no_margin_separates_are_refused(compute):
    with pytest.raises(UserError, match="separable"):
        compute("dataset=moons", "kernel=linear", "C=inf")


@pytest.mark.parametrize(
    ("multiclass", "plain"), [("ovo", SVC(gamma=4)), ("ovr", OneVsRestClassifier(SVC(gamma=4)))]
)
def test_the_reference_is_scikit_learns_own_model(compute, multiclass, plain):
    results = compute("experiment=kernel_multiclass", f"multiclass={multiclass}", "test_size=0.3")
    prepared, reference = results["prepare"], results["fit_reference"]
    plain.fit(prepared.array("X_train"), prepared.array("y_train"))
    X = prepared.array("X_test")
    np.testing.assert_array_equal(reference.array("labels"), plain.predict(X))
    # The certificate is of the coefficients that gave these decision values.
    adopted = reference.estimator().binary_decisions(X)
    np.testing.assert_allclose(adopted, reference.array("decisions"), atol=1e-9)
    accuracy = plain.score(prepared.array("X_train"), prepared.array("y_train"))
    assert reference.facts["metrics"]["accuracy_train"] == pytest.approx(accuracy)


@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
@pytest.mark.parametrize("weights", ["balanced", "{2:8,3:0.25}"])
def test_both_sides_weigh_the_same_rows(compute, multiclass, weights):
    data = ("dataset.n_classes=4", "dataset.n_samples=300", "dataset.weights=[0.5,0.3,0.1,0.1]")
    plain = compute(*data, f"multiclass={multiclass}")["compare"].facts["metrics"]
    summary = compute(*data, f"multiclass={multiclass}", f"class_weight={weights}")["compare"].facts
    objective = summary["metrics"]["custom/dual_objective"]
    assert summary["verdict"] == "agree"
    assert objective == pytest.approx(summary["metrics"]["reference/dual_objective"], rel=1e-4)
    assert objective != pytest.approx(plain["custom/dual_objective"], rel=1e-2)


def test_a_weight_for_an_unknown_label_names_the_labels(compute):
    with pytest.raises(UserError, match="'7', but the classes are 0, 1"):
        compute("dataset=moons", "class_weight={7:2}")


# Twice, LIBSVM stops with a test row on the other side of the boundary than the optimum has it:
# scikit-learn too gives 3,845 at a tighter tol, and it is off the optimum on the unscaled columns.
@pytest.mark.parametrize(
    ("name", "settings", "published", "at_optimum", "objective"),
    [
        ("heart_scale", f"scale=none kernel.gamma={1 / 13} test_size=0", 234, 234, 100.877286),
        ("svmguide1", "scale=none kernel.gamma=0.25", 2677, 2677, 1061.528918),
        ("svmguide1", "scale=minmax kernel.gamma=0.25", 3846, 3845, 507.307046),
        ("svmguide1", "scale=minmax kernel.gamma=2 C=2", 3875, 3875, None),
        ("svmguide1", "scale=none kernel=linear", 3827, 3825, None),
    ],
)
def test_published_libsvm_results(
    compute, shared_data, name, settings, published, at_optimum, objective
):
    overrides = ["dataset=file", f"dataset.path='{shared_data / name}'", *settings.split()]
    accuracy, rows = "accuracy_train", 270
    if name == "svmguide1":
        overrides.append(f"dataset.test_path='{shared_data / name}.t'")
        accuracy, rows = "accuracy_test", 4000
    summary = compute(*overrides)["compare"].facts
    exact = compute(*overrides, "tol=1e-7", "reference=none")["compare"].facts["metrics"]
    assert round(summary["metrics"][f"reference/{accuracy}"] * rows) == published
    assert round(summary["metrics"][f"custom/{accuracy}"] * rows) in (published, at_optimum)
    assert round(exact[f"custom/{accuracy}"] * rows) == at_optimum
    assert exact["custom/duality_gap"] < 1e-7
    assert summary["verdict"] in ("agree", "custom_closer")
    if objective:
        assert summary["metrics"]["custom/dual_objective"] == pytest.approx(objective, rel=1e-6)


def test_sparse_rows_reach_both_sides(compute, tmp_path):
    X = sparse.random_array((120, 3000), density=0.01, rng=0).tocsr()
    dump_svmlight_file(X, np.arange(120) % 3, str(tmp_path / "rows.svm"), zero_based=False)
    results = compute("dataset=file", f"dataset.path='{tmp_path / 'rows.svm'}'", "multiclass=ovo")
    assert sparse.issparse(results["prepare"].array("X_train"))
    custom, X_test = results["fit_custom"], results["prepare"].array("X_test")
    np.testing.assert_array_equal(custom.estimator().predict(X_test), custom.array("labels"))
    assert results["compare"].facts["verdict"] == "agree"
