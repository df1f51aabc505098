"""Model selection by cross-validation. It sees the training rows only."""

import warnings
from pathlib import Path

import numpy as np
from sklearn.model_selection import StratifiedKFold

from svmlab import data
from svmlab.errors import UserError
from svmlab.stages.classifier import class_weight, classifier, supervised
from svmlab.stages.graph import Folders, Report
from svmlab.stages.results import Prepared, Result
from svmlab.stages.settings import SWEEP_FOLDS, Settings
from svmlab.svm import SVCCV

Fold = tuple[np.ndarray, np.ndarray]


def search(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    """Choose C and gamma. All solvers reach the same optimum, so it takes the fastest."""
    X, y = Prepared(inputs["prepare"]).rows("train")
    grid, problem = settings.search, settings.problem()
    del problem["gamma"]
    model = SVCCV(
        Cs=grid.Cs,
        gammas=grid.gammas,
        cv=folds(y, grid.folds or SWEEP_FOLDS, settings.seed),
        refit=False,
        class_weight=class_weight(settings, y),
        n_jobs=settings.n_jobs,
        **problem,
    )
    with supervised(report) as notes:
        model.fit(X, y)
    chosen = {name: float(value) for name, value in model.best_params_.items()}
    columns = [*(f"param_{name}" for name in chosen), "mean_test_score", "std_test_score"]
    table = {name: np.asarray(model.cv_results_[name], dtype=float).tolist() for name in columns}
    Result(out).save_facts(
        chosen=chosen,
        table=table,
        metrics={"search/accuracy_cv": float(model.best_score_)},
        notes=[f"Search: {note}" for note in notes[:1]] + _edges(chosen, table),
    )


def cross_validate(settings: Settings, inputs: Folders, out: Path, report: Report) -> None:
    """Mean accuracy over the folds, with the preprocessing refitted in each."""
    split = data.read_split(inputs["prepare"] / "split")
    X, y = split.X_train, split.y_train
    model = classifier(settings, inputs, y, **settings.effort())
    scores: list[float] = []
    with supervised(lambda text: report(f"fold {len(scores) + 1}, {text}")) as notes:
        for train, held_out in folds(y, settings.cv, settings.seed):
            preprocessor = split.preprocessor()
            model.fit(preprocessor.fit_transform(data.take_rows(X, train)), y[train])
            predicted = model.predict(preprocessor.transform(data.take_rows(X, held_out)))
            scores.append(float(np.mean(predicted == y[held_out])))
    Result(out).save_facts(
        metrics={"custom/accuracy_cv": np.mean(scores), "custom/accuracy_cv_std": np.std(scores)},
        notes=[f"Cross-validation: {note}" for note in notes[:1]],
    )


def folds(y: np.ndarray, n_folds: int, seed: int) -> list[Fold]:
    """Stratified folds. A class's only row is never held out, so every fold trains on them all."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if counts.max() < 2:
        raise UserError("Cross-validation needs a class with two training rows; add rows.")
    rows = np.flatnonzero(counts[codes] > 1)
    splitter = StratifiedKFold(min(n_folds, counts.max()), shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # of classes with fewer rows than folds
        held_out = [rows[part] for _, part in splitter.split(rows, codes[rows])]
    return [(np.delete(np.arange(len(y)), part), part) for part in held_out]


def _edges(chosen: dict[str, float], table: dict[str, list[float]]) -> list[str]:
    notes = []
    for name, value in chosen.items():
        low, high = min(table[f"param_{name}"]), max(table[f"param_{name}"])
        if low < high and value in (low, high):
            notes.append(
                f"The best {name}, {value:g}, is on the grid's edge; "
                f"try {'smaller' if value == low else 'larger'} values in search.{name}s."
            )
    return notes
