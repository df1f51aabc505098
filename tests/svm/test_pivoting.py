import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from svmlab.svm.solvers.steps import pivoting

blocks = given(
    seed=st.integers(0, 10**6), count=st.integers(2, 70), C=st.sampled_from([0.01, 1.0, 1e3])
)
quickly = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def improved(K, C):
    """From a start with two free rows. Returns the violation and the gain."""
    signs = np.where(np.arange(len(K)) % 2, -1.0, 1.0)
    start = np.zeros(len(K))
    start[:2] = C / 2 * signs[:2]
    state = np.array([start, signs - K @ start, np.minimum(C * signs, 0), np.maximum(C * signs, 0)])
    gain, _ = pivoting.improve(K, state, 1e-6)
    coef, gradient, lower, upper = state
    assert ((lower <= coef) & (coef <= upper)).all()
    assert abs(coef.sum()) <= 1e-10 * C
    np.testing.assert_allclose(gradient, signs - K @ coef, atol=1e-9 * max(C, 1))
    before, after = (c @ (signs - K @ c / 2) for c in (start, coef))
    np.testing.assert_allclose(gain, after - before, rtol=1e-6, atol=1e-9)
    return gradient[coef < upper].max() - gradient[coef > lower].min(), gain


@quickly
@blocks
def test_one_call_reaches_the_optimum_of_a_definite_block(seed, count, C):
    X = np.random.default_rng(seed).normal(size=(count, 3))
    violation, _ = improved(np.exp(-np.square(X[:, None] - X).sum(axis=2)), C)
    assert violation <= 1e-6


@quickly
@blocks
def test_ties_and_indefinite_blocks_never_lose_ground(seed, count, C):
    X = np.random.default_rng(seed).integers(-1, 2, (count, 2)).astype(float)
    for K in X @ X.T, np.tanh(X @ X.T - 1):
        assert improved(K, C)[1] >= 0
