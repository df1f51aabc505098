import datetime

import numpy as np
import pandas as pd
import pytest

from svmlab.data import describe

DAYS = [datetime.datetime(2023, 1, 2) + datetime.timedelta(17 * step) for step in range(30)]


def table(values, name="x"):
    return [[name, "other", "y"]] + [[v, i % 7 + 0.5, "ab"[i % 2]] for i, v in enumerate(values)]


def treatment(split, name="x"):
    column = next(column for column in split.report["columns"] if column["name"] == name)
    return column["treatment"] if column["kind"] == "dropped" else column["kind"]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234.5", "12,34,567", "+7", "1e3"], [1234.5, 1234567, 7, 1000]),
        (["1 234.5", "1'000", "\N{MINUS SIGN}2", "\uff11\uff12"], [1234.5, 1000, -2, 12]),
        (["1.234,5", "1\xa0234,5", "0,5", "3"], [1234.5, 1234.5, 0.5, 3]),
        (["$1,200.50", "-$3", "$ 4", "5"], [1200.5, -3, 4, 5]),
        (["12%", "50 %", "0.5%", "100%"], [0.12, 0.5, 0.005, 1]),
        (["1", "n/a", "#DIV/0!", "-", "None", "2"], [1, *[np.nan] * 4, 2]),
    ],
)
def test_numbers_are_read_in_any_spelling(texts, numbers, load):
    np.testing.assert_array_equal(load(table(texts)).X_train["x"], numbers)


@pytest.mark.parametrize("mark", ",.")
def test_a_mark_that_may_group_or_divide_needs_a_setting(mark, load, refusal):
    text = f"x;y\n1{mark}234;a\n950;b\n12{mark}500;a\n"
    assert "dataset.decimal" in refusal(text)
    assert load(text, decimal=mark).X_train["x"].tolist() == [1.234, 950, 12.5]
    other = "point" if mark == "," else "comma"
    assert load(text, decimal=other).X_train["x"].tolist() == [1234, 950, 12500]


@pytest.mark.parametrize("place", [0, 700, 2999])
def test_one_stray_word_among_numbers_is_named(place, load, refusal):
    values = [f"{i * 0.37:.2f}" for i in range(3000)]
    values[place] = "broken"
    assert f"row {place + 2}, column 'x': 'broken' is not a number" in refusal(table(values))
    assert load(table(values), missing="Broken").X_train["x"].isna().sum() == 1


@pytest.mark.parametrize("share", [2, 3, 10])
def test_a_common_word_among_measurements_is_named_too(share, refusal):
    values = ["unknown" if i % share else i * 0.37 for i in range(300)]
    assert "'unknown' is not a number" in refusal(table(values))


def test_amounts_in_two_currencies_are_not_mixed(refusal):
    assert "'€3' is not a number" in refusal(table(["$1", "$2", "€3", "$4"]))


def test_a_number_can_stand_for_missing(load):
    split = load(table([1.5, -999, 2.5, -999.0]), missing=[-999])
    np.testing.assert_array_equal(split.X_train["x"], [1.5, np.nan, 2.5, np.nan])


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%m/%d/%y"],
        *["%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%A, %d %B %Y", "%Y年%m月%d日", "%d.%m.%y"],
        *["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y-%m-%d 02:00+02:00"],
    ],
)
def test_dates_are_read_in_any_spelling(spelling, load):
    split = load(table([day.strftime(spelling) for day in DAYS] + [""]))
    assert split.X_train["x"][:-1].tolist() == [str(day.date()) for day in DAYS]
    assert pd.isna(split.X_train["x"].iloc[-1])


def test_one_column_may_mix_spellings_of_dates(load):
    split = load(table(["2024-01-02", "13/01/2024", "02/01/2024", "3rd Feb 2024"]))
    assert split.X_train["x"].tolist() == ["2024-01-02", "2024-01-13", "2024-01-02", "2024-02-03"]


def test_an_unclear_order_of_day_and_month_needs_a_setting(load, refusal):
    rows = table(["01/02/2024", "03/04/2024"])
    assert "dataset.date_format, such as %d/%m/%Y or %m/%d/%Y" in refusal(rows)
    assert load(rows, date_format="%d/%m/%Y").X_train["x"][0] == "2024-02-01"
    assert load(rows, date_format="%m/%d/%Y").X_train["x"][0] == "2024-01-02"


def test_a_format_that_resembles_iso_is_applied_once(load):
    split = load(table(["1970-02-01", "1970-13-01"]), date_format="%Y-%d-%m", scale="none")
    assert split.preprocessor().fit_transform(split.X_train)[:, 0].tolist() == [1, 12]


def test_a_saved_index_is_left_out(load):
    assert treatment(load(table([3, 17, 4, 90, 12], name="")), "column_0") == "identifier"


def test_a_short_year_in_front_needs_a_setting(load, refusal):
    rows = table([day.strftime("%y-%m-%d") for day in DAYS])
    assert "dataset.date_format" in refusal(rows)
    assert load(rows, date_format="%y-%m-%d").X_train["x"][0] == "2023-01-02"


@pytest.mark.parametrize("stray", ["soon", "31/02/2024", "01/14/2024"])
def test_a_stray_among_dates_is_named(stray, refusal):
    values = [day.strftime("%d/%m/%Y") for day in DAYS] + [stray]
    assert f"row 32, column 'x': '{stray}' is not a date" in refusal(table(values))


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("x", range(60), "row number"),
        ("x", np.random.default_rng(0).permutation(60) + 1000, "row number"),
        ("PassengerId", [i * i for i in range(60)], "identifier"),
        ("x", [f"C-{i}" for i in range(60)], "identifier"),
        ("x", [f"this is what person {i} said about it" for i in range(60)], "free text"),
        ("x", [""] * 60, "empty"),
        ("x", ["same"] * 60, "one value"),
        ("x", [i * i for i in range(60)], "number"),
        ("x", range(1990, 2020), "number"),
        ("paid", [i * i for i in range(60)], "number"),
        ("shop_id", [1, 2, 3] * 20, "number"),
        ("x", ["2", "3", "4", "5more"] * 15, "category"),
        ("x", ["jan", "feb", "may"] * 20, "category"),
        ("x", ["1.2.10", "1.3.11", "2.0.12"] * 20, "category"),
        ("x", [f"{i % 24:02}:{i:02}" for i in range(60)], "date"),
    ],
)
def test_what_a_column_is_taken_for(name, values, expected, load):
    assert treatment(load(table(values, name)), name) == expected


def test_settings_overrule_what_is_left_out(rows, load, refusal):
    split = load(rows, keep=["ID"], drop=["city", 1], categorical="score")
    assert split.feature_names == ["id", "income", "score"]
    assert treatment(split, "score") == "category"
    assert "did you mean 'city'" in refusal(rows, drop="citty")
    assert "is the target" in refusal(rows, drop="outcome")
    assert "no column of data.csv is left" in refusal(rows, drop=[1, 2, 3, 4])


def test_odd_names_stay_text_and_become_distinct(load):
    names = ["=1+1", "<b>x</b>", "${x}", "größe (m²)", "a", "a", "A", "", "y"]
    split = load([names] + [[*[i + 0.5] * 8, i % 2] for i in range(6)], drop="A")
    assert split.feature_names == [*names[:5], "a (2)", "column_7"]


def test_the_report_says_how_every_column_was_treated(rows, load):
    rows[3][-1] = ""
    assert describe(load(rows, test_size=0.25).report) == [
        "data.csv: 59 rows (44 to train, 15 to test)",
        "Target 'outcome', 2 classes: 'leave' 26, 'stay' 33",
        "Numbers: 'score' (7 missing, given the mean), 'income'",
        "Dates: 'signup'",
        "Categories: 'city' (3 values, one-hot)",
        "Left out: 'id' (identifier); dataset.keep overrules this",
        "Scaling: standard (the columns differ in range)",
        "Left out 1 row of data.csv without a label, from row 4.",
    ]
