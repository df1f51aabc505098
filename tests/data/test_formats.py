import gzip
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse

from svmlab.data import limits

ARFF = """% a comment
@RELATION shop
@ATTRIBUTE 'größe (m²)' INTEGER
@ATTRIBUTE\tzone\t{1, 2, NA}
@ATTRIBUTE seen DATE "yyyy-MM-dd"
@ATTRIBUTE class {'so so', good}
@DATA
1.5, 1, 2024-01-31, 'so so'
?, NA, 2024-02-01, good
{0 3, 2 2024-02-02, 3 good}
"""


@pytest.fixture
def typed(rows, write):
    return pd.read_csv(write(rows), parse_dates=["signup"])


def test_a_workbook_gives_what_its_csv_gives(rows, typed, tmp_path, load, refusal, assert_same):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Notes": ["outcome", "is the label"]}).to_excel(book, sheet_name="About")
        typed.to_excel(book, sheet_name="Data", startrow=3, startcol=1, index=False)
        book.sheets["Data"]["B1"] = "Customers"
        typed[:30].to_excel(book, sheet_name="Half", index=False)
    assert_same(load(path), load(rows))
    assert "Read the sheet 'Data'" in load(path, target="outcome").report["notes"][0]
    assert len(load(path, sheet="half").y_train) == 30
    assert "did you mean 'Data'" in refusal(path, sheet="Date")


def test_a_sheet_may_have_true_numbers_beside_typed_ones(tmp_path, load, refusal):
    book = openpyxl.Workbook()
    for row in [["true", "typed", "y"], [1.234, "2,5", 0.5], [7, "1.000,5", 1.5], [8, 3, 0.5]]:
        book.active.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert load(path).X_train.to_numpy().tolist() == [[1.234, 2.5], [7, 1000.5], [8, 3]]
    assert load(path).y_train.tolist() == ["0.5", "1.5", "0.5"]
    book.active["B4"] = 1.234
    book.save(path)
    assert "row 4, column 'typed'" in refusal(path)


def test_parquet_gives_what_its_csv_gives(rows, typed, tmp_path, load, assert_same):
    typed = typed.astype({"city": "category", "outcome": "category"})
    typed["signup"] = typed["signup"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    typed.set_axis(np.arange(60) ** 2).to_parquet(path := tmp_path / "no suffix", row_group_size=25)
    assert_same(load(path), load(rows))


def test_parquet_keeps_declared_categories_and_survives_nested_columns(tmp_path, load):
    columns = {"zone": pd.Categorical(["1", "2"] * 5), "tags": [[i] for i in range(10)]}
    pd.DataFrame(columns | {"y": [True, False] * 5}).to_parquet(path := tmp_path / "a.parquet")
    split = load(path)
    assert [column["kind"] for column in split.report["columns"]] == ["category", "dropped"]
    assert split.y_train[:2].tolist() == ["true", "false"]


def test_arff_keeps_its_declared_types(load, refusal):
    split = load(gzip.compress(ARFF.encode()))
    np.testing.assert_array_equal(split.X_train["größe (m²)"], [1.5, np.nan, 3])
    assert split.X_train["zone"].tolist() == ["1", "NA", "1"]
    assert [column["kind"] for column in split.report["columns"]] == ["number", "category", "date"]
    assert split.y_train.tolist() == ["so so", "good", "good"]
    assert "row 11 is not valid ARFF" in refusal(ARFF + "1, 7, 2024-01-01, good\n")


@pytest.mark.parametrize("first", [0, 1])
def test_libsvm_stays_sparse_and_is_padded_to_the_wider_file(first, write, load):
    train = f"# comment\r\n-1\r\n+1 {first}:2 {first + 4}:-4 # note\r\n\r\n1.0 {first + 1}:1"
    split = load(train, test_path=str(write(f"-1 {first + 5}:3\n", "test")))
    assert sparse.issparse(split.X_train)
    assert split.X_train.toarray().tolist() == [[0] * 6, [2, 0, 0, 0, -4, 0], [0, 1, 0, 0, 0, 0]]
    assert split.X_test.toarray().tolist() == [[0, 0, 0, 0, 0, 3]]
    assert split.y_train.tolist() == [-1, 1, 1]


@pytest.mark.parametrize("line", ["1 2:x", "1 3:1 2:1", "1 1:inf", "1,2 1:1", "1 99999999999:1"])
def test_a_faulty_libsvm_row_is_named(line, refusal):
    assert "row 3" in refusal(f"1 1:1\n\n{line}\n-1 2:1\n")


@pytest.mark.parametrize("content", [b"PAR1 and no more", b"PK\x03\x04 and no more"])
def test_a_damaged_file_is_refused(content, refusal):
    assert "cannot be read" in refusal(content)


def test_a_small_archive_of_a_huge_file_is_refused(refusal):
    assert "unpacks to over" in refusal(gzip.compress(b"0,1\n" * 2**20) * 10_000)


def test_a_small_workbook_of_a_huge_sheet_is_refused(tmp_path, refusal, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path := tmp_path / "corner.xlsx")
    assert "past the limit" in refusal(path)
    monkeypatch.setattr(limits, "FREE_UNPACKED_BYTES", 10**6)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 10**7)
    assert "unpacks to over" in refusal(path)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_COLUMNS", "MAX_LINE"])
def test_input_past_a_limit_is_refused(limit, rows, refusal, monkeypatch):
    monkeypatch.setattr(limits, limit, 5)
    assert "limit of" in refusal(rows)
