"""Cross-validation that shares its work.

All folds, classes and values of C use one gram. A fold is a set of weights that are zero for its
held-out rows. One pass over the kernel gives their decision values for all problems and Cs.
"""

from collections.abc import Callable
from copy import copy
from inspect import isfunction, signature
from itertools import product
from typing import Any

import numpy as np

from svmlab.svm import inputs, multiclass
from svmlab.svm.compute.rows import Array
from svmlab.svm.fitting import Fitter, for_each, shared
from svmlab.svm.gram import Gram
from svmlab.svm.path import Path, Tracer
from svmlab.svm.task import Task
from svmlab.svm.threads import Team, thread_count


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
        task, model, pairs, n_Cs = self.task, self.model, self.model._pairs, len(self.Cs)
        threads, memory = thread_count(model.n_jobs), model.cache_size * 2**20 / len(gammas)
        sources = [task.gram_for(gamma).using(Team(threads), 0) for gamma in gammas]
        uses = len(self.folds) * n_Cs
        grams = [shared(source, len(pairs), threads, memory, uses) for source in sources]
        heaviest = max(fold.weights.max() for fold in self.folds)
        plain = all(task.is_plain(gram, self.Cs[-1] * heaviest) for gram in grams)
        trace = Tracer(fitter, self.Cs, sources[0].shifts(), plain)

        def path(crew: Gram, item: tuple[Gram, Fold, list[int]]) -> Path:
            gram, fold, pair = item
            return trace(gram.using(crew.team, crew.memory), *fold.split(*pair), fold.weights)

        # Each path holds coefficients for every C, so with many classes go fold by fold.
        groups = [self.folds] if len(pairs) < 5 else [[fold] for fold in self.folds]
        scores: list[list[list[float]]] = [[] for _ in gammas]
        for folds in groups:
            items = list(product(grams, folds, pairs.tolist()))
            found = iter(for_each(path, items, grams[0], task.problem_rows, model.solver_, n_Cs))
            for (number, gamma), fold in product(enumerate(gammas), folds):
                paths = [next(found) for _ in pairs]
                violations = np.array([path.certificates.violation for path in paths])
                self.unconverged += int((violations > model.tol).any(axis=0).sum())
                scores[number].append(
                    self._by_scorer(self.scorer, fold, paths, gamma)
                    if self.scorer
                    else self._accuracies(fold, paths, sources[number])
                )
        return np.array(scores)

    def _accuracies(self, fold: Fold, paths: list[Path], gram: Gram) -> list[float]:
        model, y, weights = self._judged_on(fold)
        joined = Path(*map(np.concatenate, zip(*paths, strict=True)))
        # Each path's rows come in this order, and it keeps a pair's columns close together.
        columns = np.flatnonzero(np.bincount(joined.rows))
        if model._pairs[-1, 1] > 0:  # one-vs-one, of more than two classes
            columns = columns[np.argsort(self.task.codes[columns], kind="stable")]
        places = np.empty(len(self.task.codes), np.int64)
        places[columns] = np.arange(len(columns))
        matrix = joined.coef, places[joined.rows], np.append(0, joined.sizes.cumsum())
        decisions = gram.several_sums(fold.test, columns, matrix)
        decisions += joined.certificates.intercept[:, None]
        by_C = decisions.reshape(len(paths), len(self.Cs), -1).transpose(1, 2, 0)
        return [weights @ (model.labels_from(values) == y) / weights.sum() for values in by_C]

    def _by_scorer(self, scorer: Any, fold: Fold, paths: list[Path], gamma: float) -> list[float]:
        model, y, weights = self._judged_on(fold)
        # As in GridSearchCV, a function that takes no weights scores without them.
        takes_weights = not isfunction(scorer) or "sample_weight" in signature(scorer).parameters
        weighting = {"sample_weight": weights} if takes_weights and (weights != 1).any() else {}
        model.gamma = model.gamma_ = gamma
        model._kernel = (model.kernel, gamma, *model._kernel[2:])
        scores, X = [], inputs.take(self.task.X, fold.test)
        for number, C in enumerate(self.Cs):
            fitted = copy(model)
            fitted.C = C
            fitted._conclude(self.task, [path.solution(number, C, fold.weights) for path in paths])
            scores.append(scorer(fitted, X, y, **weighting))
        return scores

    def _judged_on(self, fold: Fold) -> tuple[Any, Array, Array]:
        """A model that knows the fold's classes, and the held-out rows' labels and weights."""
        task, model = self.task, copy(self.model)
        model._present = fold.present
        return model, model.classes_[task.codes[fold.test]], task.sample_weight[fold.test]
