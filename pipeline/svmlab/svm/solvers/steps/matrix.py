"""The whole kernel matrix, for the solvers that need it."""

import numpy as np

from svmlab.svm.compute.rows import Array
from svmlab.svm.problem import Problem

_ALWAYS_ALLOWED = 2 * 2**30  # bytes


def whole_matrix(problem: Problem, solver: str, copies: int) -> Array:
    """K, padded on the right. Refuses at once if the solver's copies of it would be too large."""
    n_rows = len(problem.rows)
    needed, allowed = 8 * copies * n_rows**2, max(_ALWAYS_ALLOWED, problem.gram.memory)
    if needed > allowed:
        raise ValueError(
            f"solver={solver!r} needs {needed / 2**30:.1f} GB for the kernel matrix of {n_rows:,} "
            f"rows, and may use {allowed / 2**30:.1f} GB. Use solver='smo', which needs no such "
            "matrix, or raise cache_size."
        )
    return problem.gram.block(problem.rows, np.float64)
