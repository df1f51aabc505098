"""Cross-validation that shares its work.

All folds, classes and values of C use one gram. A fold is a set of weights that are zero for its
held-out rows. Each solution, scaled by the ratio of the Cs, is the start for the next larger C; its
scores scale with it, so only the coefficients that then move cost any kernel values.
"""

from collections.abc import Callable, Iterator
from copy import copy
from inspect import isfunction, signature
from itertools import product
from typing import Any

import numpy as np

from svmlab.svm import inputs, multiclass
from svmlab.svm.compute.rows import Array
from svmlab.svm.fitting import Fitter, for_each, shared
from svmlab.svm.gram import Gram
from svmlab.svm.problem import Problem
from svmlab.svm.solution import Solution, one_sided
from svmlab.svm.task import Task
from svmlab.svm.threads import thread_count


class Fold:
    def __init__(self, task: Task, train: Array, test: Array) -> None:
        model, codes = task.model, task.codes
        train, test = (np.arange(len(codes))[part] for part in (train, test))  # masks too
        seen = np.unique(codes[train])
        by_class = model.class_weight_.copy()
        if model.class_weight == "balanced":
            by_class[seen] = inputs.class_weights("balanced", seen, seen.searchsorted(codes[train]))
        self.weights = (
            np.bincount(train, minlength=len(codes)) * task.sample_weight * by_class[codes]
        )
        self.present = inputs.present_classes(codes, self.weights, len(by_class))
        self.split = multiclass.Splitter(codes, self.weights > 0, len(by_class))
        self.test = test


class Search:
    """Scores every fold, C and gamma. Without a scorer the score is accuracy."""

    def __init__(self, task: Task, splits: Any, Cs: Array, scorer: Callable[..., float] | None):
        self.task, self.model, self.Cs, self.scorer = task, task.model, np.sort(Cs), scorer
        self.folds = [Fold(task, np.asarray(train), np.asarray(test)) for train, test in splits]
        if not self.folds or not all(len(fold.test) for fold in self.folds):
            raise ValueError("cv must give at least one fold, and held-out rows in each.")
        self._given_order = self.Cs.searchsorted(Cs)
        self.unconverged = 0

    def scores(self, gammas: list[float]) -> Array:
        """Of shape (Cs, gammas, folds)."""
        per_gamma = len(self.folds) * len(self.model._pairs)
        fitter = Fitter(self.model, self.model.solver_, len(gammas) * per_gamma * len(self.Cs))
        # Several gammas at once keep all threads busy, but each may store a matrix.
        together = 1 if self.task.gram.worth_storing or per_gamma > 20 else len(gammas)
        scores = [
            self._score_batch(gammas[first : first + together], fitter)
            for first in range(0, len(gammas), together)
        ]
        return np.concatenate(scores).transpose(2, 0, 1)[self._given_order]

    def _score_batch(self, gammas: list[float], fitter: Fitter) -> Array:
        model, pairs = self.model, self.model._pairs
        threads, memory = thread_count(model.n_jobs), model.cache_size * 2**20 / len(gammas)
        uses = len(self.folds) * len(self.Cs)
        grams = [shared(self.task.gram_for(g), len(pairs), threads, memory, uses) for g in gammas]

        def path(crew: Gram, item: tuple[Gram, Fold, Array]) -> list[tuple[Solution, Array]]:
            gram, fold, pair = item
            return list(self._path(gram.using(crew.team, crew.memory), fold, pair, fitter))

        # Each path holds decision values for every C, so with many classes go fold by fold.
        groups = [self.folds] if len(pairs) < 5 else [[fold] for fold in self.folds]
        scores: list[list[list[float]]] = [[] for _ in gammas]
        for folds in groups:
            items = list(product(grams, folds, pairs))
            paths = iter(for_each(path, items, grams[0], self.task.problem_rows, model.solver_))
            for (number, gamma), fold in product(enumerate(gammas), folds):
                fits = zip(self.Cs, zip(*[next(paths) for _ in pairs], strict=True), strict=True)
                scores[number].append([self._score(fold, gamma, *fit) for fit in fits])
        return np.array(scores)

    def _path(
        self, gram: Gram, fold: Fold, pair: Array, fitter: Fitter
    ) -> Iterator[tuple[Solution, Array]]:
        """For each C, one binary problem's solution and its held-out decision values."""
        rows, signs = fold.split(*pair)
        held_out, weights = np.zeros(len(fold.test)), fold.weights[rows]
        if constant := one_sided(signs):
            yield from [(constant, held_out + constant.certificate.intercept)] * len(self.Cs)
            return
        last, last_C, coef = None, 0.0, np.zeros(len(rows))
        for C in self.Cs:
            problem = Problem(gram, rows, signs, C * weights)
            if gram.definite is False:  # another start could lead to another KKT point
                held_out, coef = 0 * held_out, 0 * coef
            elif last:
                factor = problem.continue_from(last, coef, C / last_C)
                held_out, coef = factor * held_out, np.asarray(problem.start)
            start = coef
            coef, solution = fitter.solve(problem)
            moved = (coef != start).nonzero()[0]
            if len(moved):
                change = coef[moved] - start[moved]
                held_out = held_out + gram.sums(fold.test, rows[moved], change, np.float64)
            yield solution, held_out + solution.certificate.intercept
            last, last_C = problem, C

    def _score(self, fold: Fold, gamma: float, C: float, fit: Any) -> float:
        task, model = self.task, copy(self.model)
        solutions, decisions = zip(*fit, strict=True)
        self.unconverged += any(one.certificate.violation > model.tol for one in solutions)
        model._present = fold.present
        y, weights = model.classes_[task.codes[fold.test]], task.sample_weight[fold.test]
        if self.scorer is None:
            return weights @ (model.labels_from(np.transpose(decisions)) == y) / weights.sum()
        model.C, model.gamma, model.gamma_ = C, gamma, gamma
        model._kernel = (model.kernel, gamma, *model._kernel[2:])
        model._conclude(task, list(solutions))
        # As in GridSearchCV, a function that takes no weights scores without them.
        takes_weights = (
            not isfunction(self.scorer) or "sample_weight" in signature(self.scorer).parameters
        )
        weighting = {"sample_weight": weights} if takes_weights and (weights != 1).any() else {}
        return self.scorer(model, inputs.take(task.X, fold.test), y, **weighting)
