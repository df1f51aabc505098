import numpy as np
import pandas as pd
import pytest
import skops.io
from scipy import sparse
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from svmlab.data import TRUSTED_TYPES, load_split
from svmlab.errors import UserError

TRAIN = "size,seen,colour,y\n1,13/01/1970,red,a\n3,15/01/1970,Blue,b\n,,,a\n"
SPARSE = "1 1:4 9:1\n0 2:-8\n1 1:2\n0 3:5\n"


@pytest.fixture
def fitted(load):
    split = load(TRAIN, scale="none")
    stored = skops.io.dumps(split.preprocessor().fit(split.X_train))
    return skops.io.loads(stored, trusted=TRUSTED_TYPES)


def test_a_stored_preprocessor_takes_raw_rows(fitted):
    raw = {
        "extra": 0,
        "COLOUR": [" blue", None, "green", "NA"],
        "seen": ["02/01/1970", "1970-01-02T12:00", None, pd.Timestamp("1970-01-05")],
        "size": [7, None, "NA", "1,234.5"],
    }
    names = ["size", "seen", "colour_(missing)", "colour_blue", "colour_red"]
    assert fitted.get_feature_names_out().tolist() == names
    assert fitted.transform(pd.DataFrame(raw)).tolist() == [
        [7, 1, 0, 1, 0],
        [2, 1.5, 1, 0, 0],
        [2, 13, 0, 0, 0],
        [1234.5, 4, 1, 0, 0],
    ]


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT])
def test_a_row_may_lack_every_value(gap, fitted):
    row = pd.DataFrame({"size": [gap], "seen": [gap], "colour": [gap]})
    assert fitted.transform(row).tolist() == [[2, 13, 1, 0, 0]]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (pd.DataFrame({"size": [1], "seen": [None]}), "no column 'colour'"),
        (pd.DataFrame({"size": ["big"], "seen": [None], "colour": ["red"]}), "'big' is not a"),
        (pd.DataFrame({"size": [np.inf], "seen": [None], "colour": ["red"]}), "infinite"),
        (np.zeros((1, 2)), "rows of 3 values"),
    ],
)
def test_rows_that_do_not_fit_are_refused(raw, message, fitted):
    with pytest.raises(UserError, match=message):
        fitted.transform(raw)


def test_categories_match_whatever_type_they_arrive_in(load):
    split = load("zone,member,y\n1,TRUE,a\n2,FALSE,b\n", categorical="zone")
    preprocessor = split.preprocessor().fit(split.X_train)
    raw = pd.DataFrame({"zone": [1.0, 2.0], "member": [True, False]})
    assert preprocessor.transform(raw).tolist() == [[1, 0, 0, 1], [0, 1, 1, 0]]


def test_rare_categories_are_pooled(load):
    split = load([["x", "y"]] + [[f"c{i % 150}", i % 2] for i in range(600)])
    assert split.preprocessor().fit_transform(split.X_train).shape == (600, 100)


@pytest.mark.parametrize(
    ("scale", "train", "test"),
    [("none", [0, 4], 8), ("standard", [-1, 1], 3), ("minmax", [-1, 1], 3)],
)
def test_scaling_is_learned_from_training_rows_only(scale, train, test, write, load):
    split = load("x,y\n0,a\n4,b\n", scale=scale, test_path=str(write("x,y\n8,a\n", "test.csv")))
    preprocessor = split.preprocessor()
    assert preprocessor.fit_transform(split.X_train).ravel().tolist() == train
    assert preprocessor.transform(split.X_test).item() == test


@pytest.mark.parametrize(
    ("name", "scale"), [("moons", "none"), ("digits", "none"), ("wine", "standard")]
)
def test_auto_leaves_generated_data_and_pixels_alone(name, scale):
    assert load_split({"name": name}, test_size=0.2, seed=0, scale="auto").scale == scale


@pytest.mark.parametrize("scale", ["auto", "none", "standard", "minmax"])
def test_sparse_rows_stay_sparse_and_unchanged(scale, load):
    split = load(SPARSE, scale=scale)
    preprocessor = split.preprocessor()
    prepared = preprocessor.fit_transform(split.X_train)
    assert sparse.issparse(prepared)
    assert prepared.nnz == 5
    assert (abs(prepared).max() == 1) == (scale in ("auto", "minmax"))
    assert split.X_train.data.tolist() == [4, 1, -8, 2, 5]
    assert (preprocessor.transform(split.X_train.toarray()) != prepared).nnz == 0


def test_cross_validation_refits_it_in_each_fold(rows, load):
    for row in rows[1:]:
        row[-1] = str(row[4] == "Paris")
    split = load(rows)
    model = make_pipeline(split.preprocessor(), SVC(kernel="linear"))
    assert cross_val_score(model, split.X_train, split.y_train, cv=3).tolist() == [1, 1, 1]


def test_a_code_that_lost_its_zeros_is_still_that_code_if_only_one_fits(load):
    split = load("code,y\n007,a\n01,b\n001,a\nx,b\n", categorical="code")
    preprocessor = split.preprocessor().fit(split.X_train)
    encoded = preprocessor.transform(pd.DataFrame({"code": [7, 1, 8]}))
    names = preprocessor.get_feature_names_out()
    assert [names[row == 1].tolist() for row in encoded] == [["code_007"], [], []]
