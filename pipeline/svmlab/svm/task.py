"""Checked training data, as the binary problems of one classifier."""

from collections.abc import Callable
from typing import Any

import numpy as np

from svmlab.svm import inputs, multiclass, parameters
from svmlab.svm.compute.rows import Array
from svmlab.svm.fitting import Solution, for_each, one_sided, shared
from svmlab.svm.gram import Gram
from svmlab.svm.kernels import Kernel
from svmlab.svm.problem import Problem
from svmlab.svm.threads import thread_count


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

    def each(self, solve: Callable[[Problem, int], Solution], starts: Any = None) -> list[Solution]:
        """Apply `solve` to each problem and its number. `starts` is sparse: problems by rows."""
        model, pairs = self.model, self.model._pairs.tolist()
        split = multiclass.Splitter(self.codes, self.weights > 0, len(model.classes_))

        def one(gram: Gram, number: int) -> Solution:
            rows, signs = split(*pairs[number])
            if constant := one_sided(signs):
                return constant
            start = None if starts is None else dense_row(starts, number)[rows]
            return solve(Problem(gram, rows, signs, model.C * self.weights[rows], start), number)

        threads = thread_count(model.n_jobs) if len(self.codes) ** 2 * self.gram.cost > 5e5 else 1
        gram = shared(self.gram, len(pairs), threads, model.cache_size * 2**20)
        return for_each(one, range(len(pairs)), gram, self.problem_rows, model.solver_)


def dense_row(matrix: Any, number: int) -> Array:
    row, entries = np.zeros(matrix.shape[1]), slice(*matrix.indptr[number : number + 2])
    row[matrix.indices[entries]] = matrix.data[entries]
    return row
