"""The classifier."""

import time
import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from svmlab.svm import diagnosis, inputs, parameters
from svmlab.svm.fitting import Fitter
from svmlab.svm.model import SupportVectorModel
from svmlab.svm.parameters import CommonParameters
from svmlab.svm.problem import Problem
from svmlab.svm.solution import Solution, solution_of
from svmlab.svm.task import Task, dense_row


@dataclass(kw_only=True, eq=False, repr=False)
class SVC(CommonParameters, SupportVectorModel):
    """A support vector classifier whose every fit is certified in float64.

    It takes the parameters of `sklearn.svm.SVC` but `probability`, with the same meaning, and has
    the same attributes. `C=float("inf")` is the hard margin.

    Parameters
    ----------
    solver : {"auto", "smo", "linear", "cvxopt", "gradient"}, default="auto"
        All reach the same optimum. "auto" is "linear" for the linear kernel, and else "smo".
    solver_options : dict, default=None
        For "gradient": step, penalty, penalty_growth, passes, shuffle and multiplier.
    multiclass : {"ovo", "ovr"}, default="ovo"
        A binary problem for each pair of classes, or for each class against the rest.
    warm_start : bool, default=False
        Start from the last fit, if that had the same classes and number of rows.
    n_jobs : int, default=None
        Threads. None is all cores, or a joblib worker's share. It never changes the model.
    max_time : float, default=None
        Seconds after which to stop, certify what has been reached, and warn.

    Attributes
    ----------
    dual_objective_, duality_gap_, kkt_violation_ : ndarray of shape (n_problems,)
        Each binary problem's maximised dual, relative duality gap and KKT violation.
    converged_ : bool
        Whether every violation is within `tol`. If not, `fit` warns.
    history_ : list of ndarray of shape (n_points, 3)
        Each problem's iteration, dual objective and violation as the solver went.
    bounded_ : ndarray of shape (n_SV,)
        The support vectors that are at their upper bound in some problem.
    gamma_, solver_
        The number and the solver that were used.
    definite_ : bool or None
        Whether the kernel is positive semidefinite; None if it is the user's own. If it is not, a
        converged fit is a KKT point, but need not be the optimum.
    """

    C: float = 1.0
    gamma: float | str = "scale"
    warm_start: bool = False

    def check_parameters(self) -> None:
        """Raise the ValueError that `fit` would for a bad parameter."""
        parameters.check(self)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model. If that fails or is interrupted, the last fit stays as it was."""
        before, started = vars(self).copy(), time.monotonic()
        try:
            task = Task(self, X, y, sample_weight)
            fitter = Fitter(self, self.solver_, len(self._pairs))
            earlier = _earlier_fit(before, self, len(task.codes)) if self.warm_start else None
            solutions = task.solve(fitter, earlier)
            self._conclude(task, solutions)
        except BaseException:
            self.__dict__ = before
            raise
        if not self.converged_:
            out_of_time = time.monotonic() - started >= (self.max_time or np.inf)
            message = diagnosis.explain(self, task.X, solutions, out_of_time)
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _conclude(self, task: Task, solutions: list[Solution]) -> None:
        self._keep(task.X, task.codes, solutions)
        inputs.check_finite(self.intercept_ + self.dual_objective_)
        self._fitted_C = float(self.C)
        self.converged_ = bool(self.kkt_violation_.max() <= self.tol)
        self.fit_status_ = int(not self.converged_)


def _earlier_fit(state: dict[str, Any], model: SVC, n_rows: int) -> Any:
    """The coefficients in an earlier state, by training row and rescaled to the present C."""
    if not (
        "_weights" in state
        and state["shape_fit_"][0] == n_rows
        and np.array_equal(state["_pairs"], model._pairs)
        and np.array_equal(state["classes_"], model.classes_)
    ):
        return None
    coef, columns, starts = state["_weights"]
    factor = model.C / state["_fitted_C"] if state["bounded_"].any() and np.inf > model.C else 1.0
    return sparse.csr_array(
        (factor * coef, state["support_"][columns], starts), (len(starts) - 1, n_rows)
    )


def adopt(
    template: SVC, X: Any, y: Any, coef: Any, intercept: Any, sample_weight: Any = None
) -> SVC:
    """A model that holds another program's solution, certified as ours are.

    `coef` has the signed coefficients: binary problems by training rows.
    """
    model, coef = clone(template), sparse.csr_array(coef)
    task = Task(model, X, y, sample_weight)

    def judge(problem: Problem, number: int) -> Solution:
        row, bounds = dense_row(coef, number)[problem.rows], problem.bounds
        # The other program's product of C and the weights may differ from ours by a rounding.
        row = np.where(abs(row) > bounds * (1 - 1e-14), problem.signs * bounds, row)
        return solution_of(problem, row, float(intercept[number]))

    model._conclude(task, task.each(judge))
    return model
