"""What must hold for any problem, on problems that Hypothesis draws."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from svmlab import SVC

seeded = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@st.composite
def problems(draw, kernels=("linear", "poly", "rbf")):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_classes, n_rows = draw(st.integers(2, 4)), draw(st.integers(8, 200))
    y = np.arange(n_rows) % n_classes
    X = rng.normal(size=(n_rows, draw(st.integers(1, 6))))
    X += draw(st.floats(0, 2)) * rng.normal(size=(n_classes, X.shape[1]))[y]
    model = SVC(
        kernel=draw(st.sampled_from(kernels)),
        C=10 ** draw(st.floats(-2, 1)),
        gamma=10 ** draw(st.floats(-1.5, -0.5)),
        coef0=1,
        degree=2,
        multiclass=draw(st.sampled_from(["ovo", "ovr"])),
        tol=1e-7,
    )
    return model, X, y, rng


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-4, rtol=0)


@seeded
@given(problem=problems(), tol=st.sampled_from([0.5, 1e-3, 1e-7]))
def test_the_certificate_agrees_with_a_naive_recomputation(judge, problem, tol):
    model, X, y, rng = problem
    weights = rng.uniform(0.1, 3, len(y))
    model.set_params(tol=tol).fit(X, y, weights)
    ours = model.dual_objective_, model.duality_gap_, model.kkt_violation_
    np.testing.assert_allclose(ours, judge.certificate(model, X, y, weights), rtol=1e-9, atol=1e-9)


@seeded
@given(problems())
def test_the_solvers_agree(problem):
    model, X, y, _ = problem
    expected = model.set_params(solver="smo").fit(X, y).binary_decisions(X)
    for solver in "auto", "cvxopt", "gradient":
        assert_close(model.set_params(solver=solver).fit(X, y).binary_decisions(X), expected)


@seeded
@given(problems())
def test_the_order_of_rows_does_not_matter(problem):
    model, X, y, rng = problem
    expected, order = model.fit(X, y).binary_decisions(X), rng.permutation(len(y))
    assert_close(model.fit(X[order], y[order]).binary_decisions(X), expected)


@seeded
@given(problems())
def test_the_names_of_labels_do_not_matter(problem):
    model, X, y, _ = problem
    model.set_params(multiclass="ovr")
    expected = model.fit(X, y).binary_decisions(X)
    renamed = model.fit(X, np.array(["z", "y", "x", "w"])[y]).binary_decisions(X)
    assert_close(-renamed if y.max() == 1 else renamed[:, ::-1], expected)


@seeded
@given(problems(kernels=("linear", "rbf")), st.floats(-1e6, 1e6))
def test_a_shift_does_not_matter(problem, shift):
    model, X, y, _ = problem
    expected = model.fit(X, y).binary_decisions(X)
    assert_close(model.fit(X + shift, y).binary_decisions(X + shift), expected)


@seeded
@given(problems())
def test_a_weight_is_a_number_of_repeats(problem):
    model, X, y, rng = problem
    repeats = np.maximum(rng.integers(4, size=len(y)), np.arange(len(y)) < 4)
    expected = model.fit(X, y, repeats).binary_decisions(X)
    assert_close(
        model.fit(X.repeat(repeats, axis=0), y.repeat(repeats)).binary_decisions(X), expected
    )
