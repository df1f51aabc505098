"""When two models' decision values agree, and which is nearer the optimum when they do not."""

import math

import numpy as np

BAND = 20  # times tol: two solutions that both meet tol stay this close


def agreement_band(ours: np.ndarray, theirs: np.ndarray, tol: float) -> np.ndarray:
    """By how much decision values may differ, for each binary problem."""
    mean_square = (np.mean(ours**2, axis=0) + np.mean(theirs**2, axis=0)) / 2
    return BAND * tol * np.maximum(1, np.sqrt(mean_square))


def judge(
    differences: np.ndarray,
    band: np.ndarray,
    our_gaps: np.ndarray,
    their_gaps: np.ndarray,
    definite: bool,
) -> tuple[str, str]:
    """The verdict and its reason, from the binary problems in which the two sides differ."""
    largest = differences.max(axis=0)
    worst = np.argmax(largest / band)
    found = f"decision values differ by up to {largest[worst]:.2g}, with {band[worst]:.2g} allowed"
    apart = ~(largest <= band)
    if not apart.any():
        return "agree", found
    if not definite:
        return "differ", f"{found}; this kernel is indefinite, so there is no single optimum"
    ours, theirs = our_gaps[apart].max(), their_gaps[apart].max()
    gaps = f"{found}; the duality gap is {ours:.2g} for svmlab and {theirs:.2g} for scikit-learn"
    if math.isclose(ours, theirs, rel_tol=0.1, abs_tol=1e-12) or np.isnan([ours, theirs]).any():
        return "differ", f"{gaps}, too close to tell which is nearer the optimum"
    return "custom_closer" if ours < theirs else "reference_closer", gaps
