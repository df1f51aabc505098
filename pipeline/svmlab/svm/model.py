"""The fitted half of the classifier: its attributes, its predictions and its stored form."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from svmlab.svm import decision, inputs, multiclass
from svmlab.svm.compute.rows import Array
from svmlab.svm.gram import batches
from svmlab.svm.kernels import Kernel
from svmlab.svm.solution import Solution
from svmlab.svm.threads import Team, thread_count

FORMAT_VERSION = 1


class SupportVectorModel(ClassifierMixin, BaseEstimator):
    """Everything that `SVC` does once it has its binary problems' solutions."""

    classes_: Array
    gamma_: float
    break_ties: bool
    decision_function_shape: str
    n_jobs: int | None
    _kernel: tuple[Any, float, float, int]  # as fitted: the kernel, gamma, coef0 and degree
    _pairs: Array  # see `multiclass.pairings`
    _weights: Any  # the signed coefficients, as `products.Weights`
    _present: Array  # the classes that had any weight

    def _keep(self, X: Any, codes: Array, solutions: list[Solution]) -> None:
        """Set the attributes. As in scikit-learn, support vectors are grouped by class."""
        rows = np.concatenate([one.rows for one in solutions])
        is_support, bounded = np.zeros((2, len(codes)), bool)
        is_support[rows] = True
        bounded[rows[np.concatenate([one.bounded for one in solutions])]] = True
        support = is_support.nonzero()[0]
        support = support[codes[support].argsort(kind="stable")]
        self.support_, self.bounded_ = support.astype(np.int32), bounded[support]
        self.n_support_ = np.bincount(codes[support], minlength=len(self.classes_)).astype(np.int32)
        precomputed = self._kernel[0] == "precomputed"
        self.support_vectors_ = np.empty((0, 0)) if precomputed else inputs.take(X, support)
        self.shape_fit_ = getattr(X, "shape", (len(codes),))

        position = np.empty(len(codes), np.int64)
        position[support] = np.arange(len(support))
        columns, lengths = position[rows], np.array([0] + [len(one.rows) for one in solutions])
        offsets = (np.arange(len(solutions)) * len(support)).repeat(lengths[1:])
        order = (offsets + columns).argsort(kind="stable")
        coef = np.concatenate([one.coef for one in solutions])
        self._weights = coef[order], columns[order], lengths.cumsum()

        figures = np.array([one.certificate for one in solutions]).T.copy()
        self.dual_objective_, self.duality_gap_, self.kkt_violation_, self.intercept_ = figures[:4]
        self.n_iter_ = np.array([one.iterations for one in solutions])
        self.history_ = [one.history for one in solutions]
        self._expansion = self._expand()

    def _expand(self) -> decision.Expansion:
        kernel, vectors = self._kernel[0], self.support_vectors_
        if callable(kernel):
            return decision.GivenExpansion(kernel, vectors, self._weights)
        if kernel == "precomputed":
            return decision.GivenExpansion(None, self.support_, self._weights)
        if kernel == "linear":
            return decision.LinearExpansion(vectors, self._weights)
        return decision.KernelExpansion(Kernel.named(*self._kernel), vectors, self._weights)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_expansion")

    @property
    def binary_coef_(self) -> Any:
        """The signed coefficients, sparse: binary problems by support vectors."""
        check_is_fitted(self)
        return decision.as_csr(self._weights, len(self.support_))

    @property
    def dual_coef_(self) -> Any:
        """In scikit-learn's layout; under one-vs-rest, a row for each class."""
        entries = self.binary_coef_.tocoo()
        rows, n_rows = entries.row, entries.shape[0]
        if self._pairs[0, 1] != multiclass.REST:
            own = np.repeat(np.arange(len(self.classes_)), self.n_support_)[entries.col]
            other = self._pairs[rows].sum(axis=1) - own
            rows, n_rows = other - (other > own), len(self.classes_) - 1
        packed = sparse.csr_array((entries.data, (rows, entries.col)), (n_rows, entries.shape[1]))
        return self._stored_like_the_data(packed)

    @property
    def coef_(self) -> Any:
        """Each binary problem's w."""
        check_is_fitted(self)
        if not isinstance(self._expansion, decision.LinearExpansion):
            raise AttributeError("coef_ is only available when using a linear kernel")
        if sparse.issparse(self.support_vectors_):
            return self._stored_like_the_data(self.binary_coef_ @ self.support_vectors_)
        return self._expansion.directions.copy()

    def _stored_like_the_data(self, matrix: Any) -> Any:
        vectors = self.support_vectors_
        return type(vectors)(matrix) if sparse.issparse(vectors) else matrix.toarray()

    def binary_decisions(self, X: Any) -> Array:
        """Decision values in float64, with a column for each binary problem."""
        return self._in_batches(X, lambda part, team: self._decisions(part, team).T)

    def decision_function(self, X: Any) -> Array:
        """A value for each row with two classes; else as `decision_function_shape` says."""
        return self._in_batches(X, lambda part, team: self._shaped(self._decisions(part, team)))

    def predict(self, X: Any) -> Array:
        """Each row's label. It is always the one that float64 gives."""
        winners = self._in_batches(X, self._predict)
        return self.classes_[winners]

    def labels_from(self, decisions: Array) -> Array:
        """The labels that follow from `binary_decisions`."""
        return self.classes_[self._winners(np.array(np.transpose(decisions), float, order="C"))]

    def _in_batches(self, X: Any, work: Callable[[Any, Team], Array]) -> Array:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        X = inputs.checked_rows(self, X, self._kernel[0], reset=False)
        n_rows = inputs.count_rows(X)
        team = Team(thread_count(self.n_jobs) if n_rows > 64 else 1)
        parts = batches(n_rows, 4 * len(self._pairs) + self._expansion.row_values)
        if len(parts) == 1:
            return np.ascontiguousarray(work(X, team))
        for part in parts:
            piece = work(inputs.take(X, part), team)
            if not part.start:
                out = np.empty((n_rows, *piece.shape[1:]), piece.dtype)
            out[part] = piece
        return out

    def _decisions(self, X: Any, team: Team) -> Array:
        return self._expansion.exact(X, team) + self.intercept_[:, None]

    def _shaped(self, decisions: Array) -> Array:
        if len(decisions) == 1:
            return decisions[0]
        if self.decision_function_shape == "ovo" and self._pairs[0, 1] != multiclass.REST:
            return decisions.T
        return multiclass.class_scores(decisions, self._pairs, self._present).T

    def _winners(self, decisions: Array) -> Array:
        if self.break_ties and len(decisions) > 1:
            return multiclass.class_scores(decisions, self._pairs, self._present).argmax(axis=0)
        no_error = np.zeros(len(decisions)), np.zeros(decisions.shape[1])
        return multiclass.winners(decisions, self._pairs, self._present, *no_error)

    def _predict(self, X: Any, team: Team) -> Array:
        if self.break_ties:
            if self.decision_function_shape == "ovo":
                raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
            return self._winners(self._decisions(X, team))
        sums, *error = self._expansion.estimate(X, team)
        sums += self.intercept_[:, None]
        winners = multiclass.winners(sums, self._pairs, self._present, *error)
        doubtful = (winners < 0).nonzero()[0]
        if len(doubtful):
            winners[doubtful] = self._winners(self._decisions(X[doubtful], team))
        return winners

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_expansion"}
        return state | {"format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("format_version", None)
        if version != FORMAT_VERSION:
            raise ValueError(
                f"This svmlab.SVC was stored in format {version}, but this svmlab reads format "
                f"{FORMAT_VERSION}. Upgrade svmlab."
            )
        self.__dict__.update(state)
        if "_weights" in state:
            # Compiled code checks no bounds, so damaged indices must not reach it.
            decision.as_csr(self._weights, len(self.support_)).check_format()
            # Copies, as a memory map's read-only arrays would each need another compilation.
            self._weights = tuple(np.array(part) for part in self._weights)
            self._pairs, self._present = np.array(self._pairs), np.array(self._present)
            self._expansion = self._expand()
