"""Real DVC on a copy of the project. Every stage is a process, so the tests share one history."""

import json
import re
import shutil

import pytest
import yaml
from omegaconf import OmegaConf

from svmlab.cli.config import compose_config
from svmlab.project import PACKAGE
from svmlab.stages.graph import STAGES

TIMINGS = re.compile("seconds|speedup")


def test_dvc_yaml_states_the_stages_graph(repository):
    declared = yaml.safe_load((repository / "dvc.yaml").read_text())["stages"]
    assert list(declared) == ["configure", "source", *STAGES, "track"]
    for name, stage in STAGES.items():
        needs = {f"source/{name}", *(stage.inputs or ["source/data"])}
        assert set(declared[name]["deps"]) == {f"outputs/dvc/{need}" for need in needs}
        assert set(declared[name].get("params", [])) == set(stage.settings)


def test_the_committed_params_are_those_of_conf(repository):
    composed = OmegaConf.to_yaml(compose_config(repository / "conf"))
    assert (repository / "params.yaml").read_text() == composed


@pytest.fixture(scope="module")
def project(make_workspace):
    """A project that reads a file which git ignores, after its first `dvc repro`."""
    place = make_workspace(store=False)
    rows = [f"{i % 2 + i * 37 % 23 / 15},{i * 11 % 7 / 3},{'ab'[i % 2]}\n" for i in range(80)]
    (place.root / "rows.csv").write_text("u,v,label\n" + "".join(rows))
    place.edit(".gitignore", "/outputs/", "/outputs/\n/rows.csv")
    place.edit("conf/config.yaml", "dataset: synthetic", "dataset: file")
    place.edit("conf/dataset/file.yaml", "\npath: null", "\npath: rows.csv")
    place.commit()
    place.first = place.shell("dvc", "repro").out
    place.commit()
    return place


@pytest.fixture
def place(project):
    yield project
    project.shell("git", "checkout", "--quiet", ".")
    project.shell("dvc", "checkout", "--force")


def working_stages(output):
    return set(re.findall(r"Running stage '(\w+)'", output)) & STAGES.keys()


def outdated(place, env=None):
    """The stages whose own inputs have changed, once the two that notice changes have run."""
    place.shell("dvc", "repro", "source", env=env)
    return json.loads(place.shell("dvc", "status", "--json").out).keys() & STAGES.keys()


def test_dvc_gives_the_numbers_and_the_kind_of_run_that_svmlab_run_gives(project):
    assert working_stages(project.first) == STAGES.keys()
    assert "differs" not in project.first
    project.run("tracking.experiment=direct")
    theirs, (ours,) = project.mlflow_runs()[-1], project.mlflow_runs("direct")
    assert theirs.info.run_name == ours.info.run_name
    assert theirs.data.params == ours.data.params
    assert theirs.data.tags["fingerprint"] == ours.data.tags["fingerprint"]
    assert theirs.data.tags.keys() == ours.data.tags.keys()
    assert theirs.data.metrics.keys() == ours.data.metrics.keys()
    for name, value in ours.data.metrics.items():
        assert TIMINGS.search(name) or theirs.data.metrics[name] == value


def test_no_change_reruns_nothing_and_logs_no_duplicate(project):
    before = len(project.mlflow_runs())
    assert working_stages(project.shell("dvc", "repro").out) == set()
    assert len(project.mlflow_runs()) == before
    assert project.shell("git", "status", "--porcelain").out == ""


def test_metrics_and_plots_show(project, tmp_path):
    assert "custom/accuracy_test" in project.shell("dvc", "metrics", "show").out
    assert project.shell("dvc", "plots", "show", "--out", tmp_path).err == ""
    page = (tmp_path / "index.html").read_text()
    assert "decision_regions.png" in page
    assert "dual_objective" in page


def test_editing_c_in_conf_reruns_the_fits_and_not_the_data(place):
    place.edit("conf/config.yaml", "C: 1.0", "C: 7.0")
    rerun = working_stages(place.shell("dvc", "repro").out)
    assert rerun == STAGES.keys() - {"prepare", "search"}
    assert place.mlflow_runs()[0].data.params["C"] == "7"
    assert "custom/dual_objective" in place.shell("dvc", "metrics", "diff").out


def test_changing_the_solver_does_not_refit_the_reference(place):
    place.edit("conf/config.yaml", "solver: auto", "solver: cvxopt")
    assert outdated(place) == {"fit_custom", "cross_validate"}


def test_a_changed_data_file_is_prepared_again(place):
    place.edit("rows.csv", "u,v,label\n", "u,v,label\n9,9,a\n")
    try:
        assert outdated(place) == {"prepare"}
    finally:
        place.edit("rows.csv", "9,9,a\n", "")


def test_changed_solver_source_leaves_the_data_and_the_reference(place, tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "svmlab", ignore=shutil.ignore_patterns("__pycache__"))
    with (tmp_path / "svmlab/svm/solvers/smo.py").open("a") as source:
        source.write("# changed\n")
    stages = outdated(place, {"PYTHONPATH": str(tmp_path)})
    assert "fit_custom" in stages
    assert not stages & {"prepare", "fit_reference"}


def test_an_edit_to_params_yaml_is_not_dropped_in_silence(place):
    place.edit("params.yaml", "C: 1.0", "C: 4.0")
    assert "replaces C=4.0 (conf/: 1.0)" in place.shell("dvc", "repro", "configure").out


def test_an_experiment_uses_its_overrides_and_later_runs_say_so(place):
    place.shell("dvc", "exp", "run", "-n", "poly", "-S", "C=10", "-S", "kernel=poly")
    run = place.mlflow_runs()[0]
    assert run.info.run_name.startswith("poly C=10 ")
    assert run.data.tags["dvc_experiment"] == "poly"
    output = place.shell("dvc", "repro").out
    assert working_stages(output) == set()
    assert "params.yaml differs from conf/" in output
    assert "C=10 (conf/: 1.0)" in output
    table = place.shell("dvc", "exp", "show", "--csv").out.splitlines()
    row = next(line for line in table if line.startswith("poly,"))
    assert str(run.data.metrics["custom/dual_objective"]) in row


def test_an_experiment_in_a_copy_reads_and_logs_in_the_project(place):
    place.shell("dvc", "exp", "run", "--temp", "-S", "max_time=9e1")
    run = place.mlflow_runs()[0]
    assert run.data.params["max_time"] == "90"
    assert place.client.list_artifacts(run.info.run_id, "plots")
    assert place.shell("git", "status", "--porcelain").out == ""


def test_a_queued_experiment_logs_in_the_project(place):
    place.shell("dvc", "exp", "run", "--queue", "-S", "tracking.experiment=queued")
    place.shell("dvc", "exp", "run", "--run-all")
    (run,) = place.mlflow_runs("queued")
    assert place.client.list_artifacts(run.info.run_id, "plots")


def test_a_deleted_store_is_filled_again_without_refitting(make_workspace, project):
    copy = make_workspace(project=False, store=False)
    shutil.copytree(project.root, copy.root, dirs_exist_ok=True)
    (copy.root / "outputs" / "mlflow.db").unlink()
    assert working_stages(copy.shell("dvc", "repro").out) == set()
    assert len(copy.mlflow_runs()) == 1
