"""A run that was stored in format 1, and must be read for as long as that format is."""

import io
import json
import shutil

import pandas as pd
import pytest
from mlflow import pyfunc

from svmlab.errors import UserError


@pytest.fixture
def stored(workspace, repository):
    shutil.unpack_archive(repository / "tests/fixtures/format_1.zip", workspace.root)
    return workspace


def test_it_predicts_what_it_did_when_it_was_stored(stored):
    expected = pd.read_csv(stored.root / "expected.csv")
    found = pd.read_csv(io.StringIO(stored.svmlab("predict", "run", "new.csv", "--scores").out))
    pd.testing.assert_frame_equal(found, expected, rtol=0, atol=1e-9)
    model = pyfunc.load_model(stored.root / "run/model", suppress_warnings=True)
    labels = model.predict(pd.read_csv(stored.root / "new.csv"))
    assert labels.tolist() == expected["prediction"].tolist()


def test_it_can_be_reproduced(stored):
    last_line = stored.svmlab("reproduce", "run").out.splitlines()[-1]
    assert last_line.startswith(("Against run: identical", "Against run: within tolerance"))


@pytest.mark.parametrize("command", [("predict", "run", "new.csv"), ("reproduce", "run")])
@pytest.mark.parametrize("name", ["run.json", "config.yaml", "data.json", "model/classifier.skops"])
@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("{")])
def test_a_damaged_file_is_refused_by_name(stored, command, name, damage):
    damage(stored.root / "run" / name)
    outcome = stored.svmlab(*command, check=False)
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith(f"Error: run/{name} is missing or damaged")


def test_a_later_format_is_refused_by_name(stored):
    for folder in ("run", "run/model"):
        (stored.root / folder / "manifest.json").write_text(json.dumps({"format": 2}))
    assert "run has format 2" in stored.svmlab("predict", "run", "new.csv", check=False).err
    with pytest.raises(UserError, match=r"model has format 2.*upgrade svmlab"):
        pyfunc.load_model(stored.root / "run/model", suppress_warnings=True)


def test_mlflow_refuses_a_damaged_model_by_name(stored):
    (stored.root / "run/model/preprocessor.skops").write_bytes(b"PK")
    with pytest.raises(UserError, match=r"preprocessor\.skops is missing or damaged"):
        pyfunc.load_model(stored.root / "run/model", suppress_warnings=True)
