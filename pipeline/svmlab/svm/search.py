"""The classifier that chooses its own C and gamma."""

import warnings
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import sklearn  # it loads `metrics` and `model_selection` on first use, which spares `SVC` the wait
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from svmlab.svm import inputs, parameters
from svmlab.svm.compute.rows import Array
from svmlab.svm.estimator import SVC
from svmlab.svm.folds import Search
from svmlab.svm.parameters import CommonParameters
from svmlab.svm.task import Task

# The grid that Hsu, Chang and Lin's practical guide recommends, for features scaled to [-1, 1].
DEFAULT_CS = 2.0 ** np.arange(-5, 16, 2)
DEFAULT_GAMMAS = 2.0 ** np.arange(-15, 4, 2)


@dataclass(kw_only=True, eq=False, repr=False)
class SVCCV(CommonParameters, ClassifierMixin, BaseEstimator):
    """`GridSearchCV(SVC())` over C and gamma, with the work that the fits share done once.

    It also takes `SVC`'s parameters, but for `C`, `gamma` and `warm_start`. `max_time` limits the
    search as a whole, and then the refit.

    Parameters
    ----------
    Cs : list of float, default=None
        None is 2^-5, 2^-3, ..., 2^15.
    gammas : list of float, "scale" or "auto", default=None
        None is 2^-15, 2^-13, ..., 2^3. Names become numbers once, on all of X. Kernels without a
        gamma ignore this.
    cv, scoring, refit
        As in `GridSearchCV`, with one score. `refit` is True or False.

    Attributes
    ----------
    best_params_, best_score_, best_index_, best_estimator_, cv_results_, n_splits_
        As in `GridSearchCV`. `cv_results_` has no times, because the fits share their work.
    Cs_, gammas_ : ndarray
        The values that were tried.
    """

    Cs: Any = None
    gammas: Any = None
    cv: Any = 5
    scoring: Any = None
    refit: bool = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Score every point of the grid, and fit the best on all rows."""
        Cs = _values("Cs", self.Cs, DEFAULT_CS)
        gammas = _values("gammas", self.gammas, DEFAULT_GAMMAS)
        for C in Cs:
            self._model(C=C).check_parameters()
        for gamma in gammas:
            self._model(gamma=gamma).check_parameters()
        self.__dict__.pop("best_estimator_", None)
        rows = inputs.checked_rows(self, X, self.kernel, reset=True)
        task = Task(self._model(gamma=gammas[0]), rows, y, sample_weight)
        uses_gamma = parameters.uses_gamma(self.kernel)
        self.classes_, self.Cs_ = task.model.classes_, np.array(Cs, float)
        self.gammas_ = np.array([inputs.resolve_gamma(g, rows) for g in gammas if uses_gamma])

        labels = self.classes_[task.codes]
        cv = sklearn.model_selection.check_cv(self.cv, labels, classifier=True)
        search = Search(task, cv.split(rows, labels, groups), self.Cs_, self._scorer(task.model))
        scores = search.scores(self.gammas_.tolist() or [0.0])
        grid = {"C": self.Cs_.tolist()} | ({"gamma": self.gammas_.tolist()} if uses_gamma else {})
        points = list(sklearn.model_selection.ParameterGrid(grid))
        self._record(points, scores.reshape(len(points), -1))
        if search.unconverged:
            warnings.warn(
                f"{search.unconverged} of the search's {scores.size} fits did not converge. Scale "
                "the features, leave out the largest Cs, or raise max_iter or max_time.",
                ConvergenceWarning,
                stacklevel=2,
            )
        if self.refit:
            self.best_estimator_ = self._model(**self.best_params_).fit(X, labels, sample_weight)
            self.n_iter_ = self.best_estimator_.n_iter_
        return self

    def _model(self, **point: Any) -> SVC:
        common = {field.name: getattr(self, field.name) for field in fields(CommonParameters)}
        return SVC(**common, **point)

    def _scorer(self, model: SVC) -> Any:
        if self.scoring is None or self.scoring == "accuracy":
            return None
        if not (isinstance(self.scoring, str) or callable(self.scoring)):
            raise ValueError(f"scoring must be one name or one function, not {self.scoring!r}.")
        return sklearn.metrics.check_scoring(model, self.scoring)

    def _record(self, points: list[dict[str, float]], scores: Array) -> None:
        means = scores.mean(axis=1)
        ranked = np.nan_to_num(means, nan=-np.inf)
        self.cv_results_ = {
            "params": points,
            **{f"param_{name}": np.array([p[name] for p in points]) for name in points[0]},
            **{f"split{number}_test_score": fold for number, fold in enumerate(scores.T)},
            "mean_test_score": means,
            "std_test_score": scores.std(axis=1),
            "rank_test_score": 1 + np.sort(-ranked).searchsorted(-ranked).astype(np.int32),
        }
        self.n_splits_, self.best_index_ = scores.shape[1], int(ranked.argmax())
        self.best_params_, self.best_score_ = points[self.best_index_], means[self.best_index_]

    def _best(self) -> SVC:
        check_is_fitted(self, "best_estimator_", msg="This %(name)s is not fitted with refit=True.")
        return self.best_estimator_

    def predict(self, X: Any) -> Array:
        return self._best().predict(X)

    def decision_function(self, X: Any) -> Array:
        return self._best().decision_function(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """By `scoring`, as in `GridSearchCV`."""
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        return sklearn.metrics.check_scoring(self._best(), self.scoring)(
            self._best(), X, y, **weighting
        )


def _values(name: str, given: Any, default: Array) -> list[Any]:
    if given is None:
        return default.tolist()
    if np.isscalar(given) or not len(given):
        raise ValueError(f"{name} must be a list of one or more values, not {given!r}.")
    return list(given)
