"""Known results, reached with scikit-learn's SVC on the rows that this layer prepares."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from svmlab.data import load_split

SHARED = Path(__file__).parents[3] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public data sets are absent")
ARTICLE = {"name": "synthetic", "class_sep": 0.3, "random_state": 1}


@pytest.mark.parametrize(
    ("settings", "gamma", "accuracy"),
    [
        ({"n_samples": 2500, "n_features": 5}, 1, 0.9108),
        ({"n_samples": 500, "n_features": 2, "n_classes": 4, "n_clusters_per_class": 1}, 4, 0.65),
    ],
)
def test_the_articles_data_gives_their_accuracy(settings, gamma, accuracy):
    split = load_split(ARTICLE | settings, test_size=0, seed=9, scale="auto")
    model = make_pipeline(split.preprocessor(), OneVsRestClassifier(SVC(gamma=gamma)))
    assert model.fit(split.X_train, split.y_train).score(split.X_train, split.y_train) == accuracy


def test_separable_points_are_labelled_by_their_side_of_the_diagonal():
    split = load_split({"name": "separable"}, test_size=0, seed=0, scale="auto")
    assert split.X_train.shape == (30, 2)
    np.testing.assert_array_equal(split.y_train, np.sign(split.X_train.x1 - split.X_train.x2))


@needs_shared
@pytest.mark.parametrize(
    ("name", "target", "shape", "classes", "scale"),
    [
        ("heart_scale", None, (270, 13), 2, "none"),
        ("svmguide1", None, (3089, 4), 2, "standard"),
        ("phoneme.csv", None, (5404, 5), 2, "standard"),
        ("spambase.data.gz", None, (4601, 57), 2, "standard"),
        ("letter-recognition.data.gz", 0, (20000, 16), 26, "none"),
        ("mnist_5k.csv.gz", None, (5000, 784), 10, "none"),
        ("winequality-red.csv", None, (1599, 11), 6, "standard"),
        ("penguins.csv", "species", (344, 7), 3, "standard"),
        ("credit-g.arff", None, (1000, 20), 2, "standard"),
        ("Raisin_Dataset.xlsx", None, (900, 7), 2, "standard"),
    ],
)
def test_public_files_need_only_a_path_and_a_target(load, name, target, shape, classes, scale):
    split = load(SHARED / name, target=target)
    assert (split.X_train.shape, len(set(split.y_train)), split.scale) == (shape, classes, scale)


@needs_shared
def test_a9a_stays_sparse_and_its_test_file_is_padded(load):
    split = load(SHARED / "a9a.gz", test_path=str(SHARED / "a9a.t.gz"))
    X, y = load_svmlight_file(str(SHARED / "a9a.t.gz"), n_features=123)
    prepared = split.preprocessor().fit(split.X_train).transform(split.X_test)
    assert (prepared != X).nnz == 0
    assert prepared.indices.dtype == np.int32
    np.testing.assert_array_equal(split.y_test, y)


@needs_shared
@pytest.mark.parametrize(("C", "gamma", "correct"), [(1, 0.25, 3846), (2, 2, 3875)])
def test_svmguide1_scaled_gives_the_published_counts(load, C, gamma, correct):
    split = load(SHARED / "svmguide1", test_path=str(SHARED / "svmguide1.t"), scale="minmax")
    model = make_pipeline(split.preprocessor(), SVC(C=C, gamma=gamma))
    model.fit(split.X_train, split.y_train)
    assert (model.predict(split.X_test) == split.y_test).sum() == correct
