"""An independent judge for the classifier's tests: plain NumPy on the whole kernel matrix."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist


class Judge:
    @staticmethod
    def kernel_matrix(model, A, B):
        A, B = (M.toarray() if sparse.issparse(M) else np.asarray(M, float) for M in (A, B))
        if model.kernel == "rbf":
            return np.exp(-model.gamma_ * cdist(A, B, "sqeuclidean"))
        if model.kernel == "linear":
            return A @ B.T
        u = model.gamma_ * A @ B.T + model.coef0
        return u**model.degree if model.kernel == "poly" else np.tanh(u)

    @staticmethod
    def problems(model, y, weights=None):
        """Each binary problem's signs, bounds and coefficients, over all rows."""
        y, classes = np.asarray(y), model.classes_
        weights = np.ones(len(y)) if weights is None else weights
        if len(classes) == 2:
            sides = [(y == classes[1], y == classes[0])]
        elif model.multiclass == "ovo":
            sides = [(y == a, y == b) for a, b in combinations(classes, 2)]
        else:
            sides = [(y == a, y != a) for a in classes]
        for (positive, negative), row in zip(sides, model.binary_coef_.toarray(), strict=True):
            coef = np.zeros(len(y))
            coef[model.support_] = row
            bounds = np.where((positive | negative) & (weights > 0), model.C, 0) * weights
            yield np.where(positive, 1.0, -1.0), bounds, coef

    @staticmethod
    def violation(K, signs, bounds, coef):
        a, gradient = signs * coef, signs - K @ coef
        assert (a >= 0).all()
        assert (a <= bounds).all()
        assert abs(coef.sum()) <= 1e-10 * a.sum()
        rises = np.where(signs > 0, a < bounds, a > 0)
        falls = np.where(signs > 0, a > 0, a < bounds)
        return max(0.0, gradient[rises].max() - gradient[falls].min())

    def certificate(self, model, X, y, weights=None):
        """Each problem's dual objective, relative gap and violation."""
        K, figures = self.kernel_matrix(model, X, X), []
        for (signs, bounds, coef), b in zip(
            self.problems(model, y, weights), model.intercept_, strict=True
        ):
            norm = coef @ K @ coef
            dual = signs @ coef - norm / 2
            primal = norm / 2 + bounds @ np.maximum(0, 1 - signs * (K @ coef + b))
            gap = (primal - dual) / primal
            figures.append((dual, gap, self.violation(K, signs, bounds, coef)))
        return np.array(figures).T

    def optimal_decisions(self, model, X, y, weights=None):
        """Decision values of a solution that this judge has itself certified to 1e-8."""
        from sklearn.base import clone

        tight = clone(model).set_params(solver="smo", tol=1e-9, class_weight=None)
        tight.fit(X, y, weights)
        _, gap, violation = self.certificate(tight, X, y, weights)
        assert violation.max() < 1e-8
        assert gap.max() < 1e-7
        coef = np.array([coef for *_, coef in self.problems(tight, y, weights)])
        return self.kernel_matrix(tight, X, X) @ coef.T + tight.intercept_


@pytest.fixture(scope="session")
def judge():
    return Judge()


@pytest.fixture(autouse=True)
def _fail_on_unexpected_warnings():
    import warnings

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield
