import pytest


def table(labels):
    return [["x", "y"]] + [[i + 0.5, label] for i, label in enumerate(labels)]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["+1", "-1", "1.0", "-1.000e+00"], [1, -1, 1, -1]),
        (["Yes", "yes ", "no", "Yes", "NO.", "no"], ["Yes", "Yes", "no", "Yes", "no", "no"]),
        (["01", "02", "01"], ["01", "02", "01"]),
        (["0.5", "1.5", "0.5", "1.5"], ["0.5", "1.5", "0.5", "1.5"]),
        (["None", "+", "-", "", "NA", "?"], ["None", "+", "-"]),
        (["=1+1", "<b>x</b>", "$a$", "${x}"], ["=1+1", "<b>x</b>", "$a$", "${x}"]),
        (["1", "2", "3+", "3+", "1", "2"], ["1", "2", "3+", "3+", "1", "2"]),
    ],
)
def test_each_class_gets_one_spelling(written, read, load):
    assert load(table(written)).y_train.tolist() == read


def test_a_categorical_target_is_taken_literally(load):
    assert load(table(["NA", "EU", ""]), categorical="y").y_train.tolist() == ["NA", "EU"]
    assert len(set(load(table(range(30)), categorical="y").y_train)) == 30


def test_an_alphabet_in_both_cases_needs_a_setting(load, refusal):
    rows = table("aAbBcC" * 3)
    assert "dataset.case_sensitive" in refusal(rows)
    assert len(set(load(rows, case_sensitive=True).y_train)) == 6
    assert len(set(load(rows, case_sensitive=False).y_train)) == 3


@pytest.mark.parametrize("target", ["outcome", " OUTCOME", 5, "5", -1, None])
def test_the_target_is_a_name_or_a_position(target, rows, load):
    assert load(rows, target=target).target == "outcome"


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        ("ab", {"target": "yy"}, "did you mean 'y'"),
        ("ab", {"target": 7}, "no column '7'"),
        ("aaa", {}, "only one class, 'a'"),
        (["", ""], {}, "is empty"),
        ([i / 7 for i in range(40)], {}, "looks continuous"),
        ([i * i % 997 for i in range(100)], {}, "looks continuous"),
        ([i / 7 for i in range(6000)], {}, "looks continuous"),
        ([f"name {i}" for i in range(40)], {}, "like an identifier"),
        (list(range(1001)) * 3, {}, "the limit is 1,000 classes"),
    ],
)
def test_a_target_that_is_not_classes_is_refused(labels, settings, message, refusal):
    assert message in refusal(table(labels), **settings)
