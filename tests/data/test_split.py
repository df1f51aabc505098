import json
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmlab.data import load_split, read_split, save_split, split_hash
from svmlab.data.split import draw_test_rows
from svmlab.errors import UserError

SPARSE = "".join(f"{i % 2} {i % 9 + 1}:{i + 1}\n" for i in range(20))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=8), st.floats(0, 0.99), st.integers(0, 9))
def test_every_class_gives_its_share_and_keeps_a_training_row(counts, test_size, seed):
    y = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(counts)), counts))
    is_test = draw_test_rows(y, test_size, seed)
    tested = np.bincount(y[is_test], minlength=len(counts))
    assert (tested < counts).all()
    assert (np.abs(tested - np.multiply(counts, test_size)) <= 1).all()
    assert is_test.sum() <= math.ceil(len(y) * test_size)
    np.testing.assert_array_equal(draw_test_rows((-y).astype(str), test_size, seed), is_test)


def test_the_seed_alone_decides_the_split():
    a, again, b = (
        load_split({"name": "iris"}, test_size=0.2, seed=seed, scale="auto") for seed in (0, 0, 1)
    )
    assert split_hash(a) == split_hash(again) != split_hash(b)
    assert np.unique(a.y_test, return_counts=True)[1].tolist() == [10, 10, 10]


def test_a_test_file_is_matched_by_name_and_spelling(rows, write, load):
    other = [[cell.upper() for cell in row[::-1]] + ["extra"] for row in rows]
    other[2][0] = ""
    split = load(rows, test_size=0.5, test_path=str(write(other, "test.csv", delimiter=";")))
    kept = np.arange(60) != 1
    preprocessor = split.preprocessor().fit(split.X_train)
    expected = preprocessor.transform(split.X_train)[kept]
    np.testing.assert_array_equal(preprocessor.transform(split.X_test), expected)
    assert split.y_test.tolist() == split.y_train[kept].tolist()
    assert "Left out 1 row of test.csv without a label, from row 3." in split.report["notes"]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("x,z\n1,2\n", "has no labels"),
        ("z,y\n1,0\n", "has no column 'x'"),
        ("x,y\n1,-1\n2,1\n", "has the labels '-1' where data.csv has '0', '1'"),
        ("x,y\n1,no\n", "has the labels 'no'"),
    ],
)
def test_a_test_file_that_does_not_match_is_refused(test, message, write, refusal):
    assert message in refusal("x,y\n1.5,0\n2.5,1\n", test_path=str(write(test, "test.csv")))


@pytest.mark.parametrize("test_size", [0, 0.25])
@pytest.mark.parametrize("kind", ["mixed", "numbers", "words", "sparse"])
def test_a_stored_split_is_the_same_in_values_and_bytes(kind, test_size, rows, load, tmp_path):
    places = {"mixed": range(6), "numbers": [2, 3, 5], "words": [4, 5]}.get(kind)
    rows[1][4] = ""
    content = [[row[place] for place in places] for row in rows] if places else SPARSE
    split = load(content, test_size=test_size)
    save_split(split, tmp_path / "a")
    stored = read_split(tmp_path / "a")
    save_split(stored, tmp_path / "b")
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()
    assert (stored.reading, stored.report) == (split.reading, split.report)
    assert (stored.X_test is None) == (test_size == 0)
    before, after = (each.preprocessor().fit_transform(each.X_train) for each in (split, stored))
    assert (before != after).sum() == 0
    if places:
        pd.testing.assert_frame_equal(stored.X_train, split.X_train)


def test_a_damaged_or_newer_split_is_refused(rows, load, tmp_path):
    save_split(load(rows), tmp_path)
    numbers = tmp_path / "train_numbers.npy"
    numbers.write_bytes(numbers.read_bytes()[:-1] + b"\x01")
    with pytest.raises(UserError, match="damaged"):
        read_split(tmp_path)
    (tmp_path / "split.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(UserError, match="format version 2"):
        read_split(tmp_path)
