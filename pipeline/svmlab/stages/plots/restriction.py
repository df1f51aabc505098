"""A model's decision values on a plane, at a cost that does not grow with the number of features.

The plane spans three dimensions. A support vector acts on it only through its part within those and
its distance from them, so four numbers for each keep every dot product and distance exact.
"""

from collections.abc import Callable

import numpy as np
from sklearn.utils.extmath import row_norms

from svmlab.stages.plots.plane import Plane
from svmlab.svm import SVC
from svmlab.svm.decision import KernelExpansion
from svmlab.svm.kernels import Kernel
from svmlab.svm.threads import Team, thread_count

_NARROW = 32  # Up to this many features there is nothing to gain.


def restrict(model: SVC, plane: Plane) -> Callable[[np.ndarray], np.ndarray]:
    """`model.binary_decisions` for points (u, v) of the plane."""
    if len(plane.origin) <= _NARROW or callable(model.kernel):
        return lambda points: model.binary_decisions(plane.origin + points @ plane.directions)
    axes, spanned = np.linalg.qr(np.vstack([plane.origin, plane.directions]).T)
    within = model.support_vectors_ @ axes
    outside = row_norms(model.support_vectors_, squared=True) - row_norms(within, squared=True)
    vectors = np.column_stack([within, np.sqrt(np.maximum(outside, 0))])
    coef = model.binary_coef_
    weights = coef.data, coef.indices.astype(np.int64), coef.indptr.astype(np.int64)
    kernel = Kernel.named(model.kernel, model.gamma_, model.coef0, model.degree)
    expansion, team = KernelExpansion(kernel, vectors, weights), Team(thread_count(model.n_jobs))
    basis = np.pad(spanned.T, ((0, 0), (0, 1)))
    return lambda points: expansion.exact(basis[0] + points @ basis[1:], team).T + model.intercept_
