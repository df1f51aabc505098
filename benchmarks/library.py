"""The library's other targets: cvxopt, start-up, threads and the grid search."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import svm
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import MinMaxScaler

from benchmarks import datasets
from benchmarks.contenders import best_time
from svmlab.svm import SVC, SVCCV, warm_up

Row = tuple[str, str, str]  # the work, the target, and what was measured


def _versus(ours: float, theirs: float) -> str:
    return f"{theirs / ours:.1f}x ({ours:.3g} s against {theirs:.3g} s)"


def _textbook_qp(X: np.ndarray, y: np.ndarray) -> None:
    from cvxopt import matrix, solvers

    n, t = len(y), 2.0 * y - 1
    G, h = np.vstack([-np.eye(n), np.eye(n)]), np.repeat([0.0, 1.0], n)
    parts = np.outer(t, t) * rbf_kernel(X, gamma=1), -np.ones(n), G, h, t[None], 0.0
    solvers.qp(*map(matrix, parts), options={"show_progress": False})


def cvxopt() -> list[Row]:
    X, y = make_classification(
        2500, 5, n_informative=5, n_redundant=0, class_sep=0.3, random_state=1
    )
    model = SVC(solver="cvxopt", gamma=1)
    warm_up(model, X, y)
    ours, theirs = (
        best_time(lambda: model.fit(X, y), 2)[0],
        best_time(lambda: _textbook_qp(X, y))[0],
    )
    return [("`solver=cvxopt` on `kernel_binary`", "6x the textbook call", _versus(ours, theirs))]


def start_up() -> list[Row]:
    def python(code: str, **environment: str) -> None:
        command = [sys.executable, "-c", code]
        subprocess.run(command, env=os.environ | environment, check=True, capture_output=True)

    fit = "import numpy as np; X = np.random.rand(200, 5); SVC().fit(X, X[:, 0] > 0.5)"
    codes = [f"from {package} import SVC; {fit}" for package in ("svmlab", "sklearn.svm")]
    ours, theirs = np.min(
        [[best_time(partial(python, code), most=1)[0] for code in codes] for _ in range(5)], axis=0
    )
    with tempfile.TemporaryDirectory() as empty:
        everything = "from svmlab.svm import *; warm_up(SVC(), None)"
        first = best_time(partial(python, everything, NUMBA_CACHE_DIR=empty))[0] - ours
    return [
        (
            "Import and a first small fit",
            "1.6 times scikit-learn's time at most",
            f"{ours / theirs:.2f} times ({ours:.2f} s against {theirs:.2f} s)",
        ),
        ("The first-ever compilation for a run", "about 20 s at most", f"{first:.0f} s"),
    ]


def threads() -> list[Row]:
    X, y, *_ = datasets.clusters(100_000)
    warm_up(SVC(), X)
    one, two = (best_time(partial(SVC(n_jobs=n).fit, X, y), 5)[0] for n in (1, 2))
    return [("The second core, RBF on 100,000 rows", "1.6x", _versus(two, one))]


def search(folder: Path | None) -> list[Row]:
    sets = {"generated, 3,000 x 10": datasets.clusters(3000, 10)}
    if folder:
        sets |= {name: datasets.public(folder, name) for name in ("svmguide1", "spambase")}
        sets["letter, 3,000 rows"] = datasets.Data(
            *(part[:3000] for part in datasets.public(folder, "letter"))
        )
    warm_up(SVC(), None)
    rows, ratios = [], []
    for name, (X, y, *_) in sets.items():
        X = MinMaxScaler((-1, 1)).fit_transform(X)
        SVCCV(Cs=[1, 2], gammas=[1], cv=2).fit(X, y)  # compiles what only a search needs
        ours, found = best_time(partial(SVCCV().fit, X, y))
        peer = GridSearchCV(svm.SVC(), {"C": found.Cs_, "gamma": found.gammas_}, n_jobs=2)
        theirs = best_time(partial(peer.fit, X, y))[0]
        scores = f"best score {found.best_score_:.4f} against {peer.best_score_:.4f}"
        rows.append((f"`SVCCV`, {name}", "", f"{_versus(ours, theirs)}; {scores}"))
        ratios.append(theirs / ours)
    mean = f"{np.exp(np.log(ratios).mean()):.1f}x"
    return [("`SVCCV`, 110 points and 5 folds: geometric mean", "20x `GridSearchCV`", mean), *rows]
