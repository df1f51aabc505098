"""The reference gets our problem in a form that scikit-learn takes."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_blobs

from svmlab.stages import reference
from svmlab.svm import SVC, adopt, row_weights

X, y = make_blobs(80, centers=[[0, 0], [4, 0], [0, 4], [4, 4]], cluster_std=0.6, random_state=0)


def check_against_ours(X, y, **parameters):
    ours = SVC(gamma=0.5, tol=1e-6, **parameters).fit(X, y)
    theirs = reference.solve(ours.get_params(), X, y, row_weights(y, ours.class_weight), X[:30])
    np.testing.assert_allclose(theirs.train_decisions, ours.binary_decisions(X), atol=1e-3)
    adopted = adopt(ours, X, y, theirs.coef, theirs.intercept)
    np.testing.assert_allclose(adopted.binary_decisions(X[:30]), theirs.decisions, atol=1e-9)
    np.testing.assert_allclose(adopted.dual_objective_, ours.dual_objective_, rtol=1e-5)


@pytest.mark.parametrize("multiclass", ["ovr", "ovo"])
@pytest.mark.parametrize("class_weight", [{0: 0}, {2: 0, 1: 3}, {0: 0, 3: 0}, {1: 0, 2: 0}])
def test_classes_of_weight_zero_keep_their_place(multiclass, class_weight):
    check_against_ours(X, y, multiclass=multiclass, class_weight=class_weight)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_sparse_rows_with_wide_indices_are_taken(n_classes):
    rows = sparse.csr_array(X)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    check_against_ours(rows, y % n_classes)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("class_weight", [None, {1: 0}])
def test_the_hard_margin_is_the_same(kernel, class_weight):
    check_against_ours(X, y, C=np.inf, kernel=kernel, class_weight=class_weight)


def test_a_class_of_weight_zero_is_predicted_by_neither_side(compute):
    results = compute("dataset=iris", "class_weight={setosa:0}")
    assert results["compare"].facts["verdict"] == "agree"
    for side in ("fit_custom", "fit_reference"):
        assert "setosa" not in results[side].array("labels")


@pytest.mark.parametrize("effort", ["max_iter=-1", "max_iter=1"])
def test_with_the_sigmoid_kernel_no_side_is_called_closer_to_an_optimum(compute, effort):
    overrides = ("dataset=moons", "kernel=sigmoid", "kernel.gamma=3", "C=100", effort)
    summary = compute(*overrides)["compare"].facts
    assert summary["verdict"] in ("agree", "differ")
    assert summary["verdict"] == "agree" or "no single optimum" in summary["reason"]
    assert effort == "max_iter=-1" or summary["verdict"] == "differ"
