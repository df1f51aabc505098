"""One binary problem's solutions for a rising series of C, each the start for the next."""

from typing import Any, NamedTuple

import numpy as np

from svmlab.svm.certificate import Certificate
from svmlab.svm.compute.rows import Array
from svmlab.svm.fitting import Fitter
from svmlab.svm.gram import Gram
from svmlab.svm.problem import Problem
from svmlab.svm.solution import Solution, one_sided
from svmlab.svm.solvers import small

_MOST_SMALL = 1300  # rows; past that, setting rows aside saves more than Python costs


class Path(NamedTuple):
    rows: Array  # of the support vectors, C after C
    coef: Array
    sizes: Array  # how many each C has
    figures: Array  # each C's certificate

    @classmethod
    def of(cls, solutions: list[Solution]) -> "Path":
        rows, coef, _, certificates, *_ = zip(*solutions, strict=True)
        sizes = np.array([len(part) for part in rows])
        return cls(np.concatenate(rows), np.concatenate(coef), sizes, np.array(certificates))

    @property
    def certificates(self) -> Any:
        """A `Certificate` with an array for each figure."""
        return Certificate(*self.figures.T)

    def solution(self, number: int, C: float, weights: Array) -> Solution:
        first = self.sizes[:number].sum()
        rows, coef = (a[first : first + self.sizes[number]] for a in (self.rows, self.coef))
        bounded = abs(coef) >= C * weights[rows]
        return Solution(rows, coef, bounded, Certificate(*self.figures[number]))


class Tracer:
    """`shifts` are the gram's, and `plain` says whether `small` can honour the settings."""

    def __init__(self, fitter: Fitter, Cs: Array, shifts: Array, plain: bool) -> None:
        self._fitter, self._Cs, self._shifts, self._plain = fitter, Cs, shifts, plain

    def __call__(self, gram: Gram, rows: Array, signs: Array, weights: Array) -> Path:
        """`weights` has an entry for each of the gram's rows."""
        if constant := one_sided(signs):
            return Path.of([constant] * len(self._Cs))
        # With an indefinite kernel, another start could lead to another KKT point.
        warm, tol = gram.definite is not False, self._fitter.tol
        if warm and self._plain and len(rows) <= _MOST_SMALL:
            K, by_row = gram.block(rows, np.float64), (weights, gram.spread, self._shifts)
            path = Path(*small.solve(K, rows, signs, by_row, self._Cs, tol)[:4])
            if path.certificates.violation[-1] <= tol:
                self._fitter.count_solved(len(self._Cs))
                return path
        solutions: list[Solution] = []
        last, last_C, coef = None, 0.0, np.zeros(len(rows))
        for C in self._Cs:
            problem = Problem(gram, rows, signs, C * weights[rows])
            if last and warm:
                problem.continue_from(last, coef, C / last_C)
            coef, solution = self._fitter.solve(problem)
            solutions.append(solution)
            last, last_C = problem, C
        return Path.of(solutions)
