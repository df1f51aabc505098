import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from svmlab.data import read_split
from svmlab.stages.selection import folds

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
GRID = ("search=grid", "search.Cs=[0.01,1,100]", "search.gammas=[0.01,1,100]")


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.lists(st.integers(1, 12), min_size=2, max_size=5).filter(lambda n: max(n) > 1))
def test_every_fold_trains_on_every_class_however_rare(counts):
    y = np.repeat(np.arange(len(counts)), counts)
    parts = folds(y, 5, seed=0)
    for train, held_out in parts:
        assert set(y[train]) == set(y)
        assert sorted([*train, *held_out]) == list(range(len(y)))
    held_out = np.sort(np.concatenate([part for _, part in parts]))
    np.testing.assert_array_equal(held_out, np.flatnonzero(np.array(counts)[y] > 1))


def test_cross_validation_scales_each_fold_and_sees_only_training_rows(compute):
    results = compute("dataset=breast_cancer", "cv=5", "kernel.gamma=0.2", "reference=none")
    split = read_split(results["prepare"].folder / "split")
    pipeline = make_pipeline(StandardScaler(), SVC(gamma=0.2))
    expected = cross_val_score(pipeline, split.X_train, split.y_train, cv=FOLDS).mean()
    assert results["compare"].facts["metrics"]["custom/accuracy_cv"] == pytest.approx(expected)


def test_both_sides_fit_what_the_search_chose(compute):
    results = compute("dataset=moons", *GRID)
    prepared, summary = results["prepare"], results["compare"].facts
    peer = GridSearchCV(SVC(), {"C": [0.01, 1, 100], "gamma": [0.01, 1, 100]}, cv=FOLDS)
    peer.fit(prepared.array("X_train"), prepared.array("y_train"))
    assert summary["chosen"] == peer.best_params_
    assert summary["metrics"]["search/accuracy_cv"] == pytest.approx(peer.best_score_)
    assert summary["verdict"] == "agree"
    for side in ("fit_custom", "fit_reference"):
        model = results[side].estimator()
        assert {"C": model.C, "gamma": model.gamma_} == peer.best_params_


def test_a_best_point_on_the_edge_is_pointed_out(compute):
    grid = ("search=grid", "search.Cs=[1e-4,1e-3,1]", "reference=none")
    summary = compute("dataset=moons", "kernel=linear", *grid)["compare"].facts
    assert summary["chosen"] == {"C": 1}
    assert summary["notes"] == [
        "The best C, 1, is on the grid's edge; try larger values in search.Cs."
    ]


def test_one_command_tunes_svmguide1(compute, shared_data):
    path = shared_data / "svmguide1"
    files = (f"dataset.path='{path}'", f"dataset.test_path='{path}.t'")
    summary = compute("dataset=file", *files, "search=grid")["compare"].facts
    assert summary["metrics"]["custom/accuracy_test"] >= 0.965
    assert summary["verdict"] == "agree"
