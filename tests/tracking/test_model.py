import json
import re
import shutil
import sys
import zipfile
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pytest
import skops.io
from mlflow import pyfunc
from scipy import sparse

from svmlab.errors import UserError
from svmlab.stages.folders import seal
from svmlab.tracking.model import load_model

# The label follows `count`; `size` and `code` have gaps and leading zeros.
TRAIN = "count,größe (m²),code,seen,y\n" + "".join(
    f"{n % 10},{'' if n % 7 == 0 else n / 4},0{n % 3},2024-01-{n % 28 + 1:02},"
    f"{'=1+1' if n % 10 < 5 else 'groß'}\n"
    for n in range(60)
)
COLUMNS = ["count", "größe (m²)", "code", "seen"]
ROWS = [[0, None, None, None], [9, 3, "01", "2024-01-05"], [1, 2.5, "new", "5 Jan 2024"]]
LABELS = ["=1+1", "groß", "=1+1"]
LOAD = """
import sys, mlflow.pyfunc, pandas
rows = pandas.read_csv("train.csv")
for uri in sys.argv[1:]:
    print(*mlflow.pyfunc.load_model(uri).predict(rows.drop(columns="y")))
"""


@pytest.fixture(scope="module")
def trained(make_workspace):
    place = make_workspace(project=False)
    (place.root / "train.csv").write_text(TRAIN, encoding="utf-8")
    file = ("dataset=file", "dataset.path=train.csv", "dataset.categorical=code")
    record = place.run(*file, "kernel=linear", "C=100", "reference=none")
    return place, record["folder"] / "model", place.mlflow_runs()[0].info


def test_a_run_logs_one_model_that_a_new_process_loads_after_a_move(trained, make_workspace):
    place, _, run = trained
    (logged,) = place.client.search_logged_models([run.experiment_id])
    assert (logged.source_run_id, logged.status) == (run.run_id, "READY")
    moved = make_workspace("moved (größe)", project=False, store=False)
    shutil.copytree(place.root, moved.root, dirs_exist_ok=True)
    aside = place.root.rename(place.root.with_name("aside"))
    try:
        written = moved.svmlab("predict", run.run_id, "train.csv").out
        labels = written.replace("'", "").split()[1:]
        uris = (f"runs:/{run.run_id}/model", logged.model_uri)
        store = {"MLFLOW_TRACKING_URI": "sqlite:///outputs/mlflow.db"}
        assert moved.shell(sys.executable, "-c", LOAD, *uris, env=store).out.split() == labels * 2
        assert not place.root.exists()
    finally:
        aside.rename(place.root)


def test_the_server_answers_raw_rows_with_the_original_labels(trained, serve):
    place, _, run = trained
    command = ["mlflow", "models", "serve", "-m", f"runs:/{run.run_id}/model"]
    store = {"MLFLOW_TRACKING_URI": "sqlite:///outputs/mlflow.db"}
    port = serve([*command, "--env-manager", "local"], place.root, store)

    def ask(body, kind="application/json"):
        text = body if isinstance(body, str) else json.dumps(body)
        url = f"http://127.0.0.1:{port}/invocations"
        with urlopen(Request(url, text.encode(), {"Content-Type": kind})) as answer:
            return json.load(answer)["predictions"]

    records = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
    assert ask({"dataframe_split": {"columns": COLUMNS, "data": ROWS}}) == LABELS
    for form in ("dataframe_records", "inputs", "instances"):
        assert ask({form: records}) == LABELS
    assert ask(pd.DataFrame(records).to_csv(index=False), "text/csv") == LABELS
    assert [ask({"dataframe_records": [record]})[0] for record in records] == LABELS
    gaps = ask({"dataframe_records": [records[1], dict.fromkeys(COLUMNS)]})
    assert gaps == ["groß", load_model(trained[1]).predict([[None] * 4])[0]]
    assert len(ask((trained[1] / "serving_input_example.json").read_text())) == 3


def test_the_model_has_a_signature_and_an_example_that_it_answers(trained):
    model = pyfunc.load_model(trained[1])
    assert model.metadata.get_input_schema().input_names() == COLUMNS
    assert model.input_example["größe (m²)"].isna().tolist() == [True, False, False]
    assert model.predict(model.input_example).tolist() == ["=1+1"] * 3
    assert model.get_raw_model().decision_function(model.input_example).max() < 0


def test_the_model_holds_no_code_and_asks_no_index_for_svmlab(trained):
    folder = trained[1]
    for name in ("requirements.txt", "conda.yaml", "python_env.yaml"):
        pins = re.findall(r"([\w-]+)==", (folder / name).read_text())
        assert "skops" in pins
        assert "svmlab" not in pins
    stored = [n for path in folder.glob("*.skops") for n in zipfile.ZipFile(path).namelist()]
    assert all(name.endswith((".json", ".npy", ".npz")) for name in stored)
    assert not [path for path in folder.rglob("*") if path.suffix in (".py", ".pkl")]


def test_a_type_that_is_not_ours_is_refused_even_with_a_matching_manifest(trained, tmp_path):
    folder = shutil.copytree(trained[1], tmp_path / "model")
    skops.io.dump(shutil.which, folder / "classifier.skops")
    seal(folder, folder.glob("*.skops"))
    with pytest.raises(UserError, match=r"classifier\.skops cannot be loaded.*shutil\.which"):
        pyfunc.load_model(folder)


def test_a_sparse_model_takes_sparse_and_dense_rows(workspace):
    lines = (f"{(-1) ** n} {n % 2 + 1}:1 {n + 3}:0.1\n" for n in range(20))
    (workspace.root / "train.svm").write_text("".join(lines))
    record = workspace.run("dataset=file", "dataset.path=train.svm", "reference=none")
    model = pyfunc.load_model(record["folder"] / "model")
    rows = np.eye(2, 22)
    assert (
        model.predict(rows).tolist() == model.predict(sparse.csr_matrix(rows)).tolist() == [1, -1]
    )
    assert len(model.predict(model.input_example)) == 3
