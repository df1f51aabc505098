"""The dual as a quadratic programme, for cvxopt's interior-point method:

minimise  a'Ha / 2 - sum(a)   subject to  t'a = 0  and  0 <= a <= bounds,  with H = tKt.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from scipy import linalg

from svmlab.svm.compute.rows import Array
from svmlab.svm.control import Control
from svmlab.svm.problem import Problem
from svmlab.svm.solvers.steps.crossover import cross_over
from svmlab.svm.solvers.steps.matrix import whole_matrix
from svmlab.svm.threads import serial_blas

_INDEFINITE = (
    "solver='cvxopt' needs a positive semidefinite kernel matrix, and this kernel's is not. "
    "Use solver='smo'."
)


class _Enough(Exception):
    """Ends cvxopt's loop, which has no other way out."""


def solve(problem: Problem, control: Control) -> Array:
    import cvxopt  # it is GPL-licensed, so only those who choose it load it

    if problem.gram.definite is False:
        raise ValueError(_INDEFINITE)
    with serial_blas():
        qp = _Programme(problem, control)
        n_rows, n_bounds = len(problem.rows), len(qp.h)
        signs = np.repeat([-1.0, 1.0], n_rows)[:n_bounds]
        G = cvxopt.spmatrix(signs, range(n_bounds), np.arange(n_bounds) % n_rows)
        q, h = cvxopt.matrix(-np.ones(n_rows)), cvxopt.matrix(qp.h)
        A, b = cvxopt.matrix(problem.signs[None]), cvxopt.matrix(0.0)
        options = {"show_progress": False, "abstol": 0.0, "reltol": 1e-7, "refinement": 0}
        with suppress(_Enough):
            cvxopt.solvers.coneqp(
                qp.multiply, q, G, h, A=A, b=b, kktsolver=qp.factor, options=options
            )
    return cross_over(problem, control, qp.unit * qp.x, qp.slack)


def _view(matrix: Any) -> Array:
    return np.asarray(matrix)[:, 0]


class _Programme:
    """The parts of the programme that cvxopt calls back, for x = a / unit."""

    def __init__(self, problem: Problem, control: Control) -> None:
        self.problem, self.control, self.signs = problem, control, problem.signs
        n_rows = len(problem.rows)
        H = whole_matrix(problem, "cvxopt", copies=2)[:, :n_rows]
        self.unit = 1 / (abs(H.diagonal()).mean() or 1) if problem.hard else problem.limits.mean()
        H *= self.signs * self.unit
        H *= self.signs[:, None]
        self.H, self.work = H, np.empty((n_rows, n_rows))
        upper = [] if problem.hard else problem.limits / self.unit
        self.h = np.concatenate([np.zeros(n_rows), upper])
        self.x, self.slack = np.zeros(n_rows), np.zeros(n_rows)
        if problem.gram.definite is None:
            try:
                self._cholesky(1e-6 * abs(H.diagonal()).max() + 1e-300)
            except ArithmeticError:
                raise ValueError(_INDEFINITE) from None

    def multiply(self, x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0) -> None:
        """y = alpha H x + beta y. Without refinement, cvxopt calls it once with each iterate."""
        product = self.H @ _view(x)
        _view(y)[:] = alpha * product + beta * _view(y)
        if not np.isfinite(product).all():
            raise _Enough
        self.x = _view(x).copy()
        limits = self.problem.limits / self.unit
        inside = np.maximum(np.minimum(self.x, limits - self.x), 1e-100) ** 2
        intercept = inside @ (self.signs * (1 - product)) / inside.sum()
        self.slack = product + self.signs * intercept - 1
        # No multiplier is at a bound yet, so the violation is that of a projected gradient step.
        violation = abs(np.clip(self.x - self.slack, 0, limits) - self.x).max()
        self.control.report(self.unit * (self.x.sum() - self.x @ product / 2), violation)
        self.problem.gram.team.check()
        if self.control.exhausted or (self.problem.hard and (self.x > limits).any()):
            raise _Enough
        self.control.iterations += 1

    def _cholesky(self, diagonal: Array | float) -> Any:
        np.copyto(self.work, self.H)
        np.fill_diagonal(self.work, self.H.diagonal() * (1 + 1e-13) + diagonal)
        try:
            return linalg.cho_factor(self.work.T, True, overwrite_a=True, check_finite=False)
        except linalg.LinAlgError as error:
            raise ArithmeticError from error  # cvxopt's signal to stop where it is

    def factor(self, scaling: dict[str, Any]) -> Callable[[Any, Any, Any], None]:
        """The bounds only add a diagonal to H, so one Cholesky factor solves cvxopt's system."""
        n_rows, inverse = len(self.x), _view(scaling["di"]).reshape(-1, len(self.x))
        G = np.array([[-1.0], [1.0]])[: len(inverse)]
        factor = self._cholesky((inverse**2).sum(axis=0))
        along = linalg.cho_solve(factor, self.signs, check_finite=False)

        def solve_system(x: Any, y: Any, z: Any) -> None:
            x, y, z = _view(x), _view(y), _view(z).reshape(-1, n_rows)
            x[:] = linalg.cho_solve(
                factor, x + (G * inverse**2 * z).sum(axis=0), check_finite=False
            )
            y[:] = (self.signs @ x - y) / (self.signs @ along)
            x -= y * along
            z[:] = inverse * (G * x - z)

        return solve_system
