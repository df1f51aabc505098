"""The classifier: its parameters, and how data becomes binary problems."""

import time
import warnings
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from svmlab.svm import diagnosis, inputs, multiclass, parameters
from svmlab.svm.compute.rows import Array
from svmlab.svm.fitting import Fitter, Solution, for_each, one_sided, solution_of
from svmlab.svm.gram import Gram
from svmlab.svm.kernels import KERNELS, Kernel
from svmlab.svm.model import SupportVectorModel
from svmlab.svm.problem import Problem
from svmlab.svm.threads import thread_count


class SVC(SupportVectorModel):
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

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
        solver: str = "auto",
        solver_options: dict[str, Any] | None = None,
        multiclass: str = "ovo",
        warm_start: bool = False,
        n_jobs: int | None = None,
        max_time: float | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state
        self.solver = solver
        self.solver_options = solver_options
        self.multiclass = multiclass
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.max_time = max_time

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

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
            solutions = task.each(lambda problem, _: fitter.solve(problem)[1], earlier)
            self._conclude(task, solutions)
        except BaseException:
            self.__dict__ = before
            raise
        if not self.converged_:
            out_of_time = time.monotonic() - started >= (self.max_time or np.inf)
            message = diagnosis.explain(self, task.X, solutions, out_of_time)
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _conclude(self, task: "Task", solutions: list[Solution]) -> None:
        self._keep(task.X, task.codes, solutions)
        inputs.check_finite(self.intercept_ + self.dual_objective_)
        self._fitted_C = float(self.C)
        self.converged_ = bool(self.kkt_violation_.max() <= self.tol)
        self.fit_status_ = int(not self.converged_)


class Task:
    """Checked data as the binary problems of a classifier, whose first attributes it sets."""

    def __init__(self, model: SVC, X: Any, y: Any, sample_weight: Any) -> None:
        self.model = model
        model.solver_ = parameters.check(model)
        self.X = inputs.checked_rows(model, X, model.kernel, reset=True)
        model.classes_, self.codes = inputs.encoded_labels(y, inputs.count_rows(self.X))
        n_classes = len(model.classes_)
        model.class_weight_ = inputs.class_weights(model.class_weight, model.classes_, self.codes)
        self.weights = inputs.sample_weights(sample_weight, len(self.codes))
        self.weights = self.weights * model.class_weight_[self.codes]
        model._present = np.bincount(self.codes, self.weights, n_classes) > 0
        if np.count_nonzero(model._present) < 2:
            raise ValueError("sample_weight and class_weight leave fewer than two classes to fit.")
        model._pairs = multiclass.pairings(n_classes, model.multiclass)
        self.gram = self._gram(model)
        model.definite_ = self.gram.definite

    def _gram(self, model: SVC) -> Gram:
        kind = None if callable(model.kernel) else KERNELS.get(model.kernel)
        uses_gamma = kind and "gamma" in kind.parameters
        model.gamma_ = inputs.resolve_gamma(model.gamma, self.X) if uses_gamma else 0.0
        model._kernel = model.kernel, model.gamma_, float(model.coef0), int(model.degree)
        if callable(model.kernel):
            return inputs.callable_gram(model.kernel, self.X, model.cache_size * 2**20)
        if kind is None:
            return inputs.precomputed_gram(self.X)
        return inputs.kernel_gram(Kernel.named(*model._kernel), self.X)

    def each(self, solve: Callable[[Problem, int], Solution], starts: Any = None) -> list[Solution]:
        """Apply `solve` to each problem and its number. `starts` is sparse: problems by rows."""
        model, n_problems = self.model, len(self.model._pairs)
        split = multiclass.Splitter(self.codes, self.weights > 0, len(model.classes_))

        def one(gram: Gram, number: int) -> Solution:
            rows, signs = split(*model._pairs[number])
            if constant := one_sided(signs):
                return constant
            start = None if starts is None else dense_row(starts, number)[rows]
            return solve(Problem(gram, rows, signs, model.C * self.weights[rows], start), number)

        # Small problems spend their time in Python, and large ones keep all threads busy alone.
        one_vs_rest = model._pairs[0, 1] == multiclass.REST
        n_rows = len(self.codes) * (1 if one_vs_rest else 2 / len(model.classes_))
        shares_cache = one_vs_rest and self.gram.cost > 8
        work = n_rows**2 * self.gram.cost
        threads = thread_count(model.n_jobs) if work > 5e5 else 1
        side_by_side = (
            n_problems >= 3 * threads
            and not (shares_cache or n_rows > 50_000 or callable(model.kernel))
            and model.solver_ in ("smo", "linear")  # the others hold a whole matrix each
        )
        memory = model.cache_size * 2**20
        return for_each(one, range(n_problems), self.gram, threads, memory, side_by_side)


def dense_row(matrix: Any, number: int) -> Array:
    row, entries = np.zeros(matrix.shape[1]), slice(*matrix.indptr[number : number + 2])
    row[matrix.indices[entries]] = matrix.data[entries]
    return row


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
    factor = model.C / state["_fitted_C"] if state["bounded_"].any() and model.C < np.inf else 1.0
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
