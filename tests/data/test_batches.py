import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from svmlab.data import read_batches
from svmlab.errors import UserError

HEADLESS = "a,1.5,10\nb,2.5,20\na,3.5,30\n"


@pytest.fixture
def read(write):
    """All rows and labels of a file, read as a split's training file was."""

    def read(split, content, **overrides):
        path = write(content, "new") if isinstance(content, list | str | bytes) else content
        batches = list(read_batches(path, json.loads(json.dumps(split.reading)), overrides))
        preprocessor = split.preprocessor().fit(split.X_train)
        X = np.vstack([preprocessor.transform(batch.X) for batch in batches])
        return X.tolist(), None if batches[0].y is None else batches[0].y.tolist()

    return read


@pytest.mark.parametrize("form", ["csv", "reordered", "one row", "xlsx", "parquet"])
def test_any_format_gives_the_training_rows_again(form, rows, load, write, read, tmp_path):
    split = load(rows)
    expected = split.preprocessor().fit_transform(split.X_train).tolist()
    typed = pd.read_csv(write(rows), parse_dates=["signup"]).drop(columns=["id", "outcome"])
    if form == "xlsx":
        typed.to_excel(content := tmp_path / "new.xlsx")
    elif form == "parquet":
        typed.to_parquet(content := tmp_path / "new.parquet")
    else:
        reordered = [["extra", *row[::-1]] for row in rows]
        content = {"csv": rows, "reordered": reordered, "one row": rows[:2]}[form]
    assert read(split, content)[0] == expected[: 1 if form == "one row" else None]


def test_rows_that_training_would_leave_out_are_kept(load, read):
    split = load("x,kind,y\n1,u,Yes\n3,v,No\n", scale="none")
    X, y = read(split, "id,x,kind,y\n1,5,new,YES\n\n2,,,\n3,4,V,maybe\n")
    assert X == [[5, 0, 0], [2, 0, 0], [4, 0, 1]]
    assert y == ["Yes", None, "maybe"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("train", "content", "expected"),
    [
        ("x,z,y\n1,1,a\n3,3,b\n", "x,z\n,\n5,6\n,\n\n7,8\n,\n\n", [2, 5, 2, 7]),
        ("x,z,y\n1,1,a\n3,3,b\n", ",9\n5,6\n7,8\n", [2, 5, 7]),
        ("x,y\n1,a\n3,b\n", "x\n5\n\n7\n\n", [5, 2, 7]),
        ("x,y\n1,a\n3,b\n", 'x\n""\n5\n""\n', [2, 5, 2]),
    ],
)
def test_a_row_of_missing_values_keeps_its_place(train, content, expected, encoding, load, read):
    X, _ = read(load(train, scale="none"), content.encode(encoding))
    assert [row[0] for row in X] == expected


def test_empty_rows_of_a_sheet_or_of_parquet_keep_their_place(load, read, tmp_path):
    split, rows = load("x,y\n1,a\n3,b\n", scale="none"), pd.DataFrame({"x": [5, None, 7]})
    rows.to_excel(tmp_path / "new.xlsx", index=False)
    rows.to_parquet(tmp_path / "new.parquet")
    assert [read(split, path)[0] for path in tmp_path.glob("new.*")] == [[[5], [2], [7]]] * 2


@pytest.mark.parametrize(
    ("train", "content", "expected"),
    [
        ("2022,2023,y\n1,2,a\n3,4,b\n", "2023,2022\n6,5\n", [[5, 6]]),
        ("400.5,407,y\n1,2,a\n3,4,b\n", "400.5,407\n5,6\n", [[5, 6]]),
        ("400.5,407,y\n1,2,a\n3,4,b\n", "400.5,6\n", [[400.5, 6]]),
        ("x,z,y\n1,2,a\n3,4,b\n", ",x,z\nr1,NA,NA\nr2,5,6\n", [[2, 3], [5, 6]]),
        ("x,y\n1,a\n3,b\n", "x\n1,5\n2,25\n", [[1.5], [2.25]]),
        ("my city,y\nLe Mans,a\nNew York,b\n", "my city\nNew York\n", [[0, 1]]),
    ],
)
def test_the_training_files_names_show_the_header(train, content, expected, load, read):
    assert read(load(train, target="y", scale="none"), content)[0] == expected


def test_doubtful_spellings_are_read_as_in_training(load, read):
    split = load("x;day;y\n0,5;13/01/1970;a\n1,5;14/01/1970;b\n", scale="none")
    assert read(split, "x;day\n1.234;02/01/1970\n")[0] == [[1234, 1]]
    assert read(split, "x,day\n1.5,1970-01-03\n")[0] == [[1.5, 2]]
    overrides = {"decimal": "point", "date_format": "%m/%d/%Y"}
    assert read(split, "x;day\n1.234;02/01/1970\n", **overrides)[0] == [[1.234, 31]]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_the_training_files_code_page_is_remembered(encoding, load, read):
    split = load("city,y\nŁódź,a\nRome,b\n".encode("cp1250"), encoding="cp1250")
    assert read(split, "city\nŁódź\n".encode(encoding))[0] == [[0, 1]]


@pytest.mark.parametrize("content", ["b,7,8\n", "7,8\n", "b,7,8,\n", "p,q\n7,8\n", "1:7 2:8\n"])
def test_columns_without_names_are_matched_by_position(content, load, read):
    assert read(load(HEADLESS, target=0, scale="none"), content)[0] == [[7, 8]]


@pytest.mark.parametrize(
    ("train", "content", "message"),
    [
        ("y,size,age\n" + HEADLESS, "sise,age\n1,2\n", "no column 'size'.*did you mean 'sise'"),
        ("y,size,age\n" + HEADLESS, "size,age\n1,2\n1,old\n", "row 3, column 'age': 'old'"),
        ("y,size,age\n" + HEADLESS, "size,age\n", "no rows"),
        (HEADLESS, "1,2,3,4,5\n", "cannot be matched by position"),
        (HEADLESS, "7,8,\n", "cannot be matched by position"),
        ("y,kind\na,u\nb,v\n", "1 1:1\n", "LIBSVM"),
        ("1 1:1\n0 5:1\n", "1 0:1\n", "counts its features from 0"),
    ],
)
def test_a_file_that_does_not_match_is_refused(train, content, message, load, read):
    with pytest.raises(UserError, match=message):
        read(load(train, target=0), content)


def test_libsvm_rows_are_cut_or_padded_and_need_no_label(load, write):
    split = load("+1 1:1\n-1 4:1\n")
    (batch,) = read_batches(write("1.0 2:5 9:7\n1:3\n-1\n", "new"), split.reading)
    assert batch.X.toarray().tolist() == [[0, 5, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0]]
    assert batch.y.tolist() == [1, None, -1]


def test_a_long_file_comes_in_order_in_bounded_batches(load, write):
    lines = [f"{i},{'padding' * 10}\n" for i in range(100_000)]
    lines[50_000] += "  \n"
    lines[90_000] += "\n"
    path = write("x,note\n" + "".join(lines), "long.csv")
    batches = list(read_batches(path, load("x,y\n1.5,a\n2.5,b\n").reading))
    assert max(len(batch.X) for batch in batches) < 40_000
    assert np.concatenate([batch.X["x"] for batch in batches]).tolist() == list(range(100_000))
    assert batches[-1].row_numbers[-1] == 100_003


def test_a_process_that_stops_midway_through_a_recoded_file_can_exit(load, write):
    path = write(("x,note\n" + f"1,{'é' * 1000}\n" * 40_000).encode("utf-16"), "long.csv")
    reading = load("x,y\n1.5,a\n2.5,b\n").reading
    code = f"from svmlab.data import *; b = read_batches({str(path)!r}, {reading}); next(b)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
