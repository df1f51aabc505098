"""A CSV file as people really save it gives what the clean file gives."""

import bz2
import csv
import gzip
import unicodedata

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NUMBERS = np.random.default_rng(0).normal(size=(40, 3)).round(4)
NUMERIC = "".join(f"{a},{b},{c},{int(a > 0)}\n" for a, b, c in NUMBERS)


def at_line(number, new):
    def insert(text):
        lines = text.splitlines(keepends=True)
        return "".join([*lines[:number], new, *lines[number:]])

    return insert


ANY_FILE = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "pipes": lambda text: text.replace(",", "|"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "decimal commas and tabs": lambda text: text.replace(",", "\t").replace(".", ","),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 7),
    "no last line end": str.rstrip,
    "spaces around cells": lambda text: text.replace(",", " , "),
    "last separator": lambda text: text.replace("\n", ",\n"),
    "empty lines": lambda text: "\n\n" + at_line(9, "\n\n")(text) + "\n\n",
    "line of spaces": at_line(3, "   \n"),
    "rows of separators": lambda text: at_line(3, ",,,,,\n")(text) + ",,,\n",
    "title": at_line(0, "Report for March 2024\n\n"),
    "title with separators": at_line(0, "Report,,,\n,,,\n"),
    "comments": at_line(0, "# Exported: 2024-01-05\n# Rows, all: 60\n"),
    "separator hint": at_line(0, "sep=,\n"),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "cp1252": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
}
WITH_HEADER = {
    "names in capitals": lambda text: text.replace("city,outcome", " CITY, Outcome "),
    "labels in other spellings": lambda text: text.replace("stay", " STAY.", 3),
    "categories in other spellings": lambda text: text.replace("New York", "new\xa0york", 5),
    "space before quotes": lambda text: text.replace(",New York", ', "New York"'),
    "group names above": at_line(0, "Who,,Money,,,\n"),
    "a year above": at_line(0, "2024,,,,,\n"),
    "header as a comment": lambda text: "# " + text,
    "details above": at_line(0, "Rows,60,,,,\nAuthor,Ann,,,,\n"),
    "units below": at_line(1, ",,EUR,%,,\n"),
    "totals": lambda text: text + "Total,,123456.7,20.5,,\n",
    "row names without a name": lambda text: text.removeprefix("id,"),
    "last separator in rows only": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "no header": lambda text: text.split("\n", 1)[1],
}


@pytest.mark.parametrize("form", ANY_FILE | WITH_HEADER)
def test_forms_of_a_mixed_table(form, rows, write, load, assert_same):
    text = write(rows).read_text("utf-8")
    expected = load(text)
    split = load((ANY_FILE | WITH_HEADER)[form](text))
    assert_same(split, expected)
    assert set(split.X_train.iloc[:, -1]) >= {"Köln", "Paris"}


@pytest.mark.parametrize("form", ANY_FILE)
def test_forms_of_numbers_without_a_header(form, load):
    split = load(ANY_FILE[form](NUMERIC))
    np.testing.assert_array_equal(split.X_train, NUMBERS)
    np.testing.assert_array_equal(split.y_train, NUMBERS[:, 0] > 0)


@pytest.mark.parametrize("gap", [" ", "   "])
def test_columns_may_be_aligned_with_spaces(gap, load):
    np.testing.assert_array_equal(load(NUMERIC.replace(",", gap)).X_train, NUMBERS)


@pytest.mark.parametrize("header", ["0,1,2,3", "0,1,2,label", "2021,2022,2023,label"])
def test_numbers_can_name_the_columns(header, load):
    split = load(f"{header}\n{NUMERIC}")
    assert [*split.feature_names, split.target] == header.split(",")


@pytest.mark.parametrize("header", ["", "size,colour,kind\n"])
def test_a_table_of_words_may_or_may_not_have_a_header(header, load):
    assert len(load(header + "big,red,a\nsmall,blue,b\nbig,blue,a\n" * 3).y_train) == 9


@pytest.mark.parametrize("first", [",,,1", "NA,?,,0", "1,2,3,1"])
def test_an_odd_first_row_of_data_is_kept(first, load):
    assert len(load(f"{first}\n{NUMERIC}").y_train) == 41


def test_a_doubtful_first_row_is_settled_by_a_setting(load, refusal):
    assert "dataset.header" in refusal(f"oops,1.5,2.5,1\n{NUMERIC}")
    assert load(f"oops,1.5,2.5,1\n{NUMERIC}", header=True).feature_names[0] == "oops"


def test_the_target_tells_the_header_from_a_title_as_wide(load):
    assert load(f"Sales, north, all, 2024\na,b,c,y\n{NUMERIC}", target="y").target == "y"


def test_decimal_commas_between_commas_are_refused(refusal):
    assert "quote decimal commas" in refusal("a,b,c,y\n" + NUMERIC.replace(".", ","))
    assert "quote decimal commas" in refusal("a,b,y\n" + "1,5,7,0\n1,25,8,1\n")


def test_rows_to_skip_and_the_separator_can_be_given(load):
    text = "a:b:c:d\n" * 2 + "w:x:y:z\n" + NUMERIC.replace(",", ":")
    assert load(text, skip_rows=2, delimiter=":", format="csv").feature_names == ["w", "x", "y"]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("utf-8", "größe (m²)"), ("cp1252", "größe (m²)"), ("cp1251", "Москва"), ("utf-16", "東京")],
)
def test_the_encoding_is_found_from_one_late_word(encoding, word, load):
    text = "x,label\n" + "0.123456789,plain\n" * 60_000 + f"0.5,{word}"
    assert load(text.encode(encoding)).y_train[-1] == word


def test_a_wrong_encoding_names_the_setting(rows, write, refusal):
    text = write(rows).read_text("utf-8").encode("cp1252")
    assert "dataset.encoding" in refusal(text, encoding="utf-8")


@pytest.mark.parametrize("repeats", [1, 10])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,2,0\n", "has 3 fields where the table has 4"),
        ("1,2,3,0,9\n", "has 5 fields"),
        ("1,two,3,0\n", "column 'b': 'two' is not a number"),
        ("1,-inf,3,0\n", "is infinite"),
        ("1,2,3,maybe\n", "'maybe' is not a number"),
        ('1,2,3,"0\n', "quote that is never closed"),
    ],
)
def test_a_faulty_row_is_named_as_an_editor_numbers_it(line, message, repeats, refusal):
    above = "Title\n\na,b,c,y\n" + NUMERIC * repeats + "\n  \n"
    refused = refusal(above + line + NUMERIC)
    assert f"row {above.count(chr(10)) + 1}" in refused
    assert message in refused


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        (gzip.compress(b"", mtime=0), "is empty"),
        ("a,b,c\n", "no rows"),
        ("a\n1\n2\n", "only one column"),
        (gzip.compress(NUMERIC.encode(), mtime=0)[:-40], "cannot be read"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "is not CSV"),
    ],
)
def test_files_without_a_table_are_refused(content, message, refusal):
    assert message in refusal(content)


@settings(
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    values=st.lists(st.floats(-1e100, 1e100), min_size=6, max_size=30),
    word=st.text("ab ,;\"'|\n", max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_the_csv_module_writes_is_read_back(values, word, delimiter, quoting, write, load):
    rows = [[value, f"x{word}{'xy'[i % 2]}", i % 3] for i, value in enumerate(values)]
    path = write([["value", "word", "label"], *rows], delimiter=delimiter, quoting=quoting)
    split = load(path, keep="value", decimal="point")
    assert split.X_train["value"].tolist() == values
    assert split.X_train["word"].tolist() == [" ".join(row[1].split()) for row in rows]


def test_one_column_of_unquoted_decimal_commas_is_not_taken_for_row_names(refusal):
    rows = "".join(f"{a},{n},{n % 7}5,{int(a > 0)}\n" for n, (a, _, _) in enumerate(NUMBERS))
    assert "quote decimal commas" in refusal(f"size,price,label\n{rows}")
