"""From classes to binary problems, and from their decision values back to classes.

A positive decision value means: with two classes, the second; one-vs-one, the first of the pair;
one-vs-rest, the one. Decision values have a row for each problem and a column for each data row.
"""

from itertools import combinations

import numpy as np

from svmlab.svm.compute.compiling import compiled
from svmlab.svm.compute.rows import Array

REST = -1


def pairings(n_classes: int, scheme: str) -> Array:
    """Each problem's positive and negative class."""
    if n_classes == 2:
        return np.array([[1, 0]])
    if scheme == "ovo":
        return np.array(list(combinations(range(n_classes), 2)))
    return np.array([(positive, REST) for positive in range(n_classes)])


class Splitter:
    """Gives each problem its rows, of those that count, and their signs."""

    def __init__(self, codes: Array, counts: Array, n_classes: int) -> None:
        self._codes, self._rows = codes, counts.nonzero()[0]
        self._members = []
        if n_classes > 2:
            by_class = self._rows[np.argsort(codes[self._rows], kind="stable")]
            ends = np.cumsum(np.bincount(codes[by_class], minlength=n_classes))
            self._members = np.split(by_class, ends[:-1])

    def __call__(self, positive: int, negative: int) -> tuple[Array, Array]:
        rows = self._rows
        if self._members and negative != REST:
            rows = np.concatenate((self._members[positive], self._members[negative]))
        return rows, np.where(self._codes[rows] == positive, 1.0, -1.0)


def class_scores(decisions: Array, pairs: Array, present: Array) -> Array:
    """A score for each class. One-vs-one: its votes, plus less than 1/3 that breaks ties."""
    if pairs[0, 1] == REST:
        scores = decisions.copy()
        scores[~present] = decisions[present].min(axis=0) - 1
        return scores
    votes, confidence = np.zeros((2, len(present), decisions.shape[1]))
    for (positive, negative), values in zip(pairs, decisions, strict=True):
        votes[positive] += values >= 0
        votes[negative] += values < 0
        confidence[positive] += values
        confidence[negative] -= values
    return votes + confidence / (3 * (abs(confidence) + 1))


@compiled()
def winners(decisions: Array, pairs: Array, present: Array, errors: Array, spread: Array) -> Array:
    """Each row's class, or -1 if errors of `errors[problem] * spread[row]` could change it.

    As in scikit-learn, the first class wins a tie of votes, and a decision value of exactly zero
    votes for the later class.
    """
    n_rows = decisions.shape[1]
    least, most = np.zeros((len(present), n_rows)), np.zeros((len(present), n_rows))
    for p in range(len(pairs)):
        positive, negative, error = pairs[p, 0], pairs[p, 1], errors[p]
        if negative == REST:
            for i in range(n_rows):
                least[positive, i] = decisions[p, i] - error * spread[i]
                most[positive, i] = decisions[p, i] + error * spread[i]
        else:
            first, later = min(positive, negative), max(positive, negative)
            sign = 1.0 if first == positive else -1.0
            for i in range(n_rows):
                surely = sign * decisions[p, i] > error * spread[i]
                surely_not = sign * decisions[p, i] <= -error * spread[i]
                least[first, i] += surely
                most[first, i] += not surely_not
                least[later, i] += surely_not
                most[later, i] += not surely

    out = np.empty(n_rows, np.int64)
    for i in range(n_rows):
        best = -1
        for c in range(len(present)):
            if present[c] and (best < 0 or least[c, i] > least[best, i]):
                best = c
        out[i] = best
        for c in range(len(present)):
            beaten = most[c, i] < least[best, i] if c < best else most[c, i] <= least[best, i]
            if present[c] and c != best and not beaten:
                out[i] = -1
    return out
