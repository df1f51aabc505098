import json
import shutil

import numpy as np
import pandas as pd
import pytest

from svmlab.stages.folders import seal, verify

FILE = "größe (1).csv"


@pytest.fixture(scope="module")
def original(make_workspace):
    place, X = make_workspace(), np.random.default_rng(0).normal(size=(80, 2))
    rows = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "${y}": np.where(X[:, 0] > X[:, 1], "p", "q")})
    rows.to_csv(place.root / FILE, index=False)
    file = ("dataset=file", f"dataset.path={FILE}", "dataset.target=${y}")
    record = place.run(*file, "C=inf", "tol=1e-5", "cv=2", "reference=none")
    return place, record, place.mlflow_runs()[0].info.run_id, rows


def reproduce_with(original, rows):
    place, _, run_id, _ = original
    rows.to_csv(place.root / "other.csv", index=False)
    return place.svmlab("reproduce", run_id, "dataset.path=other.csv", check=False)


def test_it_recomputes_from_the_record_whatever_conf_says_and_links_the_runs(original):
    place, record, run_id, _ = original
    place.edit("conf/config.yaml", "seed: 0", "seed: [broken")
    out = place.svmlab("reproduce", run_id[:5], cwd="conf").out
    assert f"Against {run_id}: identical" in out
    assert "Changed: nothing" in out
    new = place.mlflow_runs()[0]
    assert new.info.run_id != run_id
    assert (new.data.tags["reproduces"], new.data.tags["reproduction"]) == (run_id, "identical")
    assert "reused" not in new.data.tags
    assert new.data.params == record["params"]


def test_a_slight_change_is_within_tolerance_and_is_named(original):
    outcome = reproduce_with(original, original[3].round(7))
    assert outcome.status == 0
    assert ": within tolerance" in outcome.out
    assert "Changed: data file (" in outcome.out


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda rows: rows.assign(a=rows["a"] + rows["b"] ** 2), "decision values differ"),
        (lambda rows: rows.replace("q", "r"), "the classes are not the same"),
        (lambda rows: rows.rename(columns={"a": "c"}), "the original model cannot read the rows"),
    ],
)
def test_other_results_are_different_and_fail_the_command(original, change, reason):
    outcome = reproduce_with(original, change(original[3]))
    assert outcome.status == 1
    assert f": different ({reason}" in outcome.out
    assert original[0].mlflow_runs()[0].data.tags["reproduction"] == "different"


def test_other_code_versions_and_scores_are_reported(original, tmp_path):
    place, record, _, _ = original
    folder = shutil.copytree(record["folder"], tmp_path / "older")
    names, older = verify(folder), json.loads((folder / "run.json").read_bytes())
    older["provenance"]["code_hash"] = "0" * 64
    older["provenance"]["libraries"]["numpy"] = "1.0"
    older["metrics"]["custom/accuracy_test"] = 0.5
    (folder / "run.json").write_text(json.dumps(older))
    seal(folder, (folder / name for name in names if name != "manifest.json"))
    out = place.svmlab("reproduce", folder, check=False).out
    assert "Changed: svmlab's code (000000000000 -> " in out
    assert "; numpy (1.0 -> " in out
    assert "Against older: different" in out
    assert "the accuracy was 0.5000" in out


def test_only_the_files_can_be_replaced(original):
    place, _, run_id, _ = original
    outcome = place.svmlab("reproduce", run_id, "dataset.target=a", check=False)
    assert "dataset.target is not a file of this run" in outcome.err


def test_a_missing_file_is_named_with_the_way_to_find_it(original, workspace):
    outcome = workspace.svmlab("reproduce", original[1]["folder"], check=False)
    assert FILE in outcome.err
    assert "add dataset.path=FILE" in outcome.err
