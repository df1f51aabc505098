"""Checked training data, as the binary problems of one classifier."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svmlab.svm import inputs, multiclass, parameters
from svmlab.svm.compute.rows import Array
from svmlab.svm.fitting import Fitter, for_each, shared
from svmlab.svm.gram import Gram
from svmlab.svm.kernels import Kernel
from svmlab.svm.problem import RESOLVABLE, Problem
from svmlab.svm.solution import Solution, one_sided
from svmlab.svm.solvers import batch
from svmlab.svm.threads import Team, thread_count


class Task:
    """It sets those of the model's attributes that are known before solving."""

    def __init__(self, model: Any, X: Any, y: Any, sample_weight: Any) -> None:
        self.model = model
        model.solver_ = parameters.check(model)
        self.X = inputs.checked_rows(model, X, model.kernel, reset=True)
        model.classes_, self.codes = inputs.encoded_labels(y, inputs.count_rows(self.X))
        model.class_weight_ = inputs.class_weights(model.class_weight, model.classes_, self.codes)
        self.sample_weight = inputs.sample_weights(sample_weight, len(self.codes))
        self.weights = self.sample_weight * model.class_weight_[self.codes]
        model._present = inputs.present_classes(self.codes, self.weights, len(model.classes_))
        model._pairs = multiclass.pairings(len(model.classes_), model.multiclass)
        uses_gamma = parameters.uses_gamma(model.kernel)
        model.gamma_ = inputs.resolve_gamma(model.gamma, self.X) if uses_gamma else 0.0
        model._kernel = model.kernel, model.gamma_, float(model.coef0), int(model.degree)
        self.gram = self._build(model.gamma_)
        model.definite_ = self.gram.definite

    def _build(self, gamma: float) -> Gram:
        kernel, _, coef0, degree = self.model._kernel
        if callable(kernel):
            return inputs.callable_gram(kernel, self.X, self.model.cache_size * 2**20)
        if kernel == "precomputed":
            return inputs.precomputed_gram(self.X)
        return inputs.kernel_gram(Kernel.named(kernel, gamma, coef0, degree), self.X)

    def gram_for(self, gamma: float) -> Gram:
        return self.gram if gamma == self.model.gamma_ else self._build(gamma)

    @property
    def problem_rows(self) -> float:
        """How many rows a binary problem has, on average."""
        one_vs_rest = self.model._pairs[0, 1] == multiclass.REST
        return len(self.codes) * (1 if one_vs_rest else 2 / len(self.model.classes_))

    def solve(self, fitter: Fitter, starts: Any) -> list[Solution]:
        """`starts` is None, or sparse: problems by rows."""
        found: list[Any] = [None] * len(self.model._pairs)
        if starts is None and self._suits_a_batch():
            gram, bounds = self.gram.using(Team(self._threads()), 0), self.model.C * self.weights
            K = gram.block(np.arange(len(bounds)), np.float64)
            rows = gram.shifts(), gram.spread, self.codes, bounds
            found = batch.solve(K, *rows, self.model._pairs, self.model.tol)
        left = [number for number, solution in enumerate(found) if solution is None]
        fitter.count_solved(len(found) - len(left))
        rest = iter(self.each(lambda problem, _: fitter.solve(problem)[1], starts, left))
        return [solution or next(rest) for solution in found]

    def _suits_a_batch(self) -> bool:
        model, n_rows = self.model, len(self.codes)
        return bool(
            1 < len(model._pairs) <= 20_000
            and self.problem_rows <= 320
            and n_rows <= 2000
            and 8 * n_rows**2 < model.cache_size * 2**20
            and self.weights.all()
            and self.is_plain(self.gram, model.C * self.weights.max())
        )

    def is_plain(self, gram: Gram, largest_bound: float) -> bool:
        """Whether no setting or limit needs watching, so that `solvers.small` will do."""
        return (
            self.model.solver_ in ("smo", "linear")
            and (self.model.max_iter, self.model.max_time) == (-1, None)
            and largest_bound * gram.largest**2 < RESOLVABLE
        )

    def _threads(self) -> int:
        return thread_count(self.model.n_jobs) if len(self.codes) ** 2 * self.gram.cost > 5e5 else 1

    def each(
        self,
        solve: Callable[[Problem, int], Solution],
        starts: Any = None,
        numbers: list[int] | None = None,
    ) -> list[Solution]:
        """Apply `solve` to each of these problems, or of all, and its number."""
        model = self.model
        numbers = list(range(len(model._pairs))) if numbers is None else numbers
        if not numbers:
            return []
        split = multiclass.Splitter(self.codes, self.weights > 0, len(model.classes_))

        def one(gram: Gram, number: int) -> Solution:
            rows, signs = split(*model._pairs[number].tolist())
            if constant := one_sided(signs):
                return constant
            start = None if starts is None else dense_row(starts, number)[rows]
            return solve(Problem(gram, rows, signs, model.C * self.weights[rows], start), number)

        gram = shared(self.gram, len(numbers), self._threads(), model.cache_size * 2**20)
        return for_each(one, numbers, gram, self.problem_rows, model.solver_)


def dense_row(matrix: Any, number: int) -> Array:
    row, entries = np.zeros(matrix.shape[1]), slice(*matrix.indptr[number : number + 2])
    row[matrix.indices[entries]] = matrix.data[entries]
    return row
