import io

import numpy as np
import pandas as pd
import pytest

from svmlab.tracking.model import load_model

LABELS = ["$a$", "${x}", "<b>x</b>", "=1+1", "größe (m²)"]
WRITTEN = ["$a$", "${x}", "<b>x</b>", "'=1+1", "größe (m²)"]
PATH, TARGET = "größe, (neu) ${x}.csv", "${y} (m²)"


def table(n_rows):
    """The first column gives the label away. Columns are named like the labels."""
    draw, place = np.random.default_rng(0), np.arange(n_rows) % 5
    columns = {
        "=1+1": place + draw.uniform(-0.1, 0.1, n_rows).round(3),
        "<b>x</b>": draw.choice(["$a$", "[red]"], n_rows),
        TARGET: np.array(LABELS)[place],
    }
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def trained(make_workspace):
    place = make_workspace("café (1)")
    table(100).to_csv(place.root / PATH, index=False)
    file = ("dataset=file", f"dataset.path={PATH}", f"dataset.target={TARGET}")
    return place, place.run(*file, "C=100"), place.mlflow_runs()[0]


@pytest.fixture
def predict(trained, tmp_path):
    """Predict a table, or a file."""
    place, _, run = trained

    def predict(rows, *arguments, run_id=run.info.run_id[:6], **options):
        if isinstance(rows, pd.DataFrame):
            rows.to_csv(path := tmp_path / "new.csv", index=False)
            rows = path
        return place.svmlab("predict", run_id, rows, *arguments, **options)

    return predict


def test_awkward_names_and_labels_stay_text_in_the_report_and_in_mlflow(trained):
    _, record, run = trained
    assert all(repr(text) in record["out"] for text in [*LABELS, TARGET])
    assert (run.data.params["dataset.path"], run.data.params["dataset.target"]) == (PATH, TARGET)


def test_each_row_gets_its_label_in_order_and_no_formula(predict):
    outcome = predict(table(10))
    assert outcome.out.splitlines() == ["prediction", *WRITTEN * 2]
    assert outcome.err == "Rows predicted: 10. Accuracy 1.0000 on the 10 labelled.\n"


def test_scores_are_the_decision_values(predict, trained):
    found = pd.read_csv(io.StringIO(predict(table(7), "--scores").out))
    assert list(found) == ["prediction", *(f"score_{label}" for label in LABELS)]
    expected = load_model(trained[1]["folder"] / "model").decision_function(table(7))
    np.testing.assert_allclose(found.iloc[:, 1:], expected, atol=1e-12)


def test_other_columns_their_order_and_unseen_categories_do_no_harm(predict):
    rows = table(5).drop(columns=TARGET).iloc[:, ::-1].assign(extra="x").rename(columns=str.upper)
    rows.iloc[0, 0], rows.iloc[4, 0] = "unseen", None
    outcome = predict(rows)
    assert (outcome.out.splitlines()[1:], outcome.err) == (WRITTEN, "Rows predicted: 5.\n")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.xlsx", lambda rows, path: rows.to_excel(path, index=False)),
        ("a.parquet", lambda rows, path: rows.to_parquet(path)),
        ("a.tsv.gz", lambda rows, path: rows.to_csv(path, sep="\t", index=False)),
        ("a.csv", lambda rows, path: rows.to_csv(path, sep=";", decimal=",", encoding="utf-16")),
    ],
)
def test_any_format_is_read(predict, tmp_path, name, save):
    # With a space in front, the workbook holds the name as text and not as a formula.
    save(table(5).drop(columns=TARGET).rename(columns={"=1+1": " =1+1"}), tmp_path / name)
    assert predict(tmp_path / name).out.splitlines()[1:] == WRITTEN


def test_an_empty_row_is_predicted_and_what_is_no_row_is_mentioned(predict, tmp_path):
    (tmp_path / "a.csv").write_text('Title\n=1+1,<b>x</b>\n0,"two\nlines"\n,\n\n1,\n,\n')
    outcome = predict(tmp_path / "a.csv")
    assert outcome.out.splitlines()[1::2] == WRITTEN[:2]
    assert outcome.err.startswith("Skipped 1 row above the table in a.csv.\nRows predicted: 3.")
    assert outcome.err.endswith("which are not rows: 1.\n")


def test_reading_can_be_overruled(predict, tmp_path):
    (tmp_path / "a.csv").write_text("=1+1;<b>x</b>\n4,000;$a$\n")
    assert predict(tmp_path / "a.csv", "dataset.decimal=comma").out == "prediction\ngröße (m²)\n"
    assert "did you mean 'decimal'" in predict(table(1), "dataset.decimals=,", check=False).err


def test_a_missing_column_is_named_and_nothing_is_written(predict):
    outcome = predict(table(5).drop(columns="=1+1"), check=False)
    assert (outcome.status, outcome.out) == (1, "")
    assert "has no column '=1+1'" in outcome.err


def test_an_output_file_is_replaced_only_by_a_complete_one(predict, tmp_path):
    output = tmp_path / "out.csv"
    assert predict(table(5), "-o", output).out == ""
    broken = table(5).astype(object)
    broken.iloc[3, 0] = "oops"
    assert "row 5, column '=1+1': 'oops'" in predict(broken, "-o", output, check=False).err
    assert output.read_text(encoding="utf-8").split("\n")[:-1] == ["\ufeffprediction", *WRITTEN]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "out.csv"]


@pytest.mark.parametrize(
    ("output", "message"),
    [("new.csv", "is the file to predict"), ("no/out.csv", "no folder"), (".", "is a folder")],
)
def test_a_bad_output_is_refused(predict, tmp_path, output, message):
    assert message in predict(table(5), "-o", tmp_path / output, check=False).err
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "new.csv"), table(5))


def test_a_long_file_is_written_while_it_is_read(predict, tmp_path):
    header, _, body = table(1000).assign(note="x" * 400).to_csv(index=False).partition("\n")
    (tmp_path / "long.csv").write_text(f"{header}\n{body * 100}oops,,,\n", encoding="utf-8")
    outcome = predict(tmp_path / "long.csv", check=False)
    assert "row 100002" in outcome.err
    labels = outcome.out.splitlines()[1:]
    assert 50_000 < len(labels) <= 100_000
    assert labels == (WRITTEN * 20_000)[: len(labels)]


def test_a_folder_without_runs_is_named_and_gets_no_store(make_workspace):
    place = make_workspace(project=False, store=False)
    assert "There are no runs in" in place.svmlab("predict", "3f2a", "new.csv", check=False).err
    assert not list(place.root.iterdir())


def test_a_run_that_cannot_be_told_or_used_is_refused(workspace):
    client = workspace.client
    ids = [client.create_run("0").info.run_id for _ in range(17)]
    firsts = [run_id[0] for run_id in ids]
    client.set_terminated(ids[1])
    client.set_tag(ids[2], "best_run_id", ids[3])
    messages = {
        max(firsts, key=firsts.count): "Several runs have an id that starts",
        ids[0]: "is RUNNING",
        ids[1]: "holds no model",
        ids[2]: f"is a sweep; give one of its jobs. The best is {ids[3]}",
        "0" * 32: "No run in",
        "a%' or": "neither a run's id nor its folder",
    }
    for typed, message in messages.items():
        assert message in workspace.svmlab("predict", typed, "new.csv", check=False).err
