"""The benchmark's data: generated, or read from a folder of public sets."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler, StandardScaler

TEST_ROWS = 5000


class Data(NamedTuple):
    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray


def _split(X: Any, y: np.ndarray) -> Data:
    return Data(X[TEST_ROWS:], y[TEST_ROWS:], X[:TEST_ROWS], y[:TEST_ROWS])


def clusters(rows: int, features: int = 20, classes: int = 2, **options: Any) -> Data:
    settings = {"n_informative": max(2, min(features // 2, 20)), "n_redundant": 0} | options
    X, y = datasets.make_classification(
        rows + TEST_ROWS, features, n_classes=classes, random_state=0, **settings
    )
    return _split(StandardScaler(copy=False).fit_transform(X), y)


def moons(rows: int) -> Data:
    return _split(*datasets.make_moons(rows + TEST_ROWS, noise=0.3, random_state=0))


def text(rows: int, words: int = 50_000) -> Data:
    """TF-IDF of documents whose words follow Zipf's law, a few of them by class."""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=rows + TEST_ROWS)
    document = np.repeat(np.arange(len(y)), rng.lognormal(4.5, 0.6, len(y)).astype(int) + 5)
    frequency = 1 / (np.arange(words) + 10.0)
    word = rng.choice(words, len(document), p=frequency / frequency.sum())
    topical = (word > 50) & (rng.random(len(word)) < 0.25)
    word[topical] = word[topical] // 2 * 2 + y[document[topical]]
    counts = sparse.csr_matrix((np.ones(len(word)), (document, word)), (len(y), words))
    return _split(TfidfTransformer().fit_transform(counts), y)


_TABLES = {  # the file, the label's column, and the scaler
    "phoneme": ("phoneme.csv", -1, StandardScaler),
    "spambase": ("spambase.data.gz", -1, StandardScaler),
    "letter": ("letter-recognition.data.gz", 0, StandardScaler),
    "mnist": ("mnist_5k.csv.gz", -1, None),
}


def public(folder: Path, name: str) -> Data:
    """A set's own test file, or else a stratified fifth of its rows."""
    if name == "a9a":
        X, y, X_test, y_test = datasets.load_svmlight_files(
            [folder / "a9a.gz", folder / "a9a.t.gz"]
        )
        return Data(X, y, X_test, y_test)
    scaler: Any
    if name == "svmguide1":
        X, y, X_test, y_test = datasets.load_svmlight_files([folder / name, folder / f"{name}.t"])
        X, X_test, scaler = X.toarray(), X_test.toarray(), lambda: MinMaxScaler((-1, 1))
    else:
        file, label, scaler = _TABLES[name]
        table = pd.read_csv(folder / file, header=None)
        y = pd.factorize(table.pop(table.columns[label]), sort=True)[0]
        X, X_test, y, y_test = train_test_split(
            np.ascontiguousarray(table, float), y, test_size=0.2, stratify=y, random_state=0
        )
    if scaler:
        fitted = scaler().fit(X)
        X, X_test = fitted.transform(X), fitted.transform(X_test)
    return Data(X, y, X_test, y_test)
