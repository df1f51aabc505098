import os
import pty
import subprocess
import sys

import pytest
import yaml

from svmlab import __version__
from svmlab.stages.plots import RUN_FIGURES

SMALL = "dataset.n_samples=200"
PER_SIDE = """accuracy_train accuracy_test balanced_accuracy_test f1_macro_test n_support
n_support_free n_support_bounded dual_objective duality_gap kkt_violation fit_seconds
predict_seconds"""
AGREEMENT = "max_abs_diff rmse correlation label_match support_jaccard"
ALL_STAGES = ["prepare", "fit_custom", "fit_reference", "compare", "plot"]


@pytest.fixture(scope="module")
def place(make_workspace):
    return make_workspace(project=False)


@pytest.fixture(scope="module")
def first(place):
    record = place.run(SMALL, "C=10", "solver=smo", "tracking.experiment=first")
    (record["run"],) = place.mlflow_runs("first")
    return record


def test_a_run_is_named_for_what_it_is(first):
    assert first["run"].info.run_name == "rbf C=10 smo"
    assert first["run"].info.status == "FINISHED"
    assert first["run"].data.tags["verdict"] == "agree"
    assert len(first["run"].data.tags["data_hash"]) == 64


def test_params_are_flat_and_only_those_in_use(first):
    params = first["run"].data.params
    expected = {"C": "10", "kernel": "rbf", "kernel.gamma": "scale", "solver": "smo"}
    assert params.items() >= (expected | {"dataset.n_samples": "200"}).items()
    assert "kernel.degree" not in params


def test_both_sides_metrics_are_logged(first):
    names = {f"{side}/{name}" for side in ("custom", "reference") for name in PER_SIDE.split()}
    names |= {f"agreement/{name}" for name in AGREEMENT.split()}
    assert first["metrics"].keys() == names | {"speedup/fit", "speedup/predict"}
    assert first["run"].data.metrics.items() >= first["metrics"].items()


def test_convergence_is_logged_step_by_step(place, first):
    history = place.client.get_metric_history(first["run"].info.run_id, "convergence/kkt_violation")
    violations = [point.value for point in sorted(history, key=lambda point: point.step)]
    assert violations[0] > 1e-3 >= violations[-1]


def test_the_plots_and_the_resolved_config_are_artifacts(place, first, tmp_path):
    place.client.download_artifacts(first["run"].info.run_id, "", str(tmp_path))
    assert {path.stem for path in tmp_path.glob("plots/*.png")} == set(RUN_FIGURES)
    config = yaml.safe_load((tmp_path / "config.yaml").read_text())
    assert (config["C"], config["solver"]["name"], config["cv"]) == (10, "smo", 0)


def test_the_terminal_shows_both_sides_the_verdict_and_the_place(first):
    accuracy = f"{first['metrics']['custom/accuracy_test']:.4f}"
    assert ["Accuracy,", "test", accuracy, accuracy] in map(str.split, first["out"].splitlines())
    assert "Verdict: agree" in first["out"]
    assert f"Results: outputs/runs/{first['folder'].name}" in first["out"]
    assert first["run"].info.run_id in first["out"]


def test_only_outputs_is_written(place, first):
    assert [path.name for path in place.root.iterdir()] == ["outputs"]


def test_other_files_in_a_chosen_folder_stay_out_of_the_run(place, first, tmp_path):
    (tmp_path / "private.txt").write_text("mine")
    place.svmlab("run", SMALL, "C=10", "solver=smo", f"hydra.run.dir='{tmp_path}'")
    logged = {file.path for file in place.client.list_artifacts(place.mlflow_runs()[0].info.run_id)}
    assert logged == {path.name for path in tmp_path.iterdir()} - {"private.txt"}
    assert (tmp_path / "private.txt").read_text() == "mine"


def test_repeating_reuses_everything_and_force_recomputes(place):
    overrides = (SMALL, "seed=1", "tracking.experiment=repeated")
    once, again = place.run(*overrides), place.run(*overrides, "kernel.degree=7")
    assert (once["reused"], again["reused"]) == ([], ALL_STAGES)
    assert "Reused:  prepare, fit_custom" in again["out"]
    assert len(place.mlflow_runs("repeated")) == 1
    forced = place.run(*overrides, "force=true")
    assert forced["reused"] == []
    assert forced["fingerprint"] == once["fingerprint"]
    assert len(place.mlflow_runs("repeated")) == 2


def test_another_solver_shares_the_data_and_the_reference(place, first):
    assert place.run(SMALL, "C=10", "solver=cvxopt")["reused"] == ["prepare", "fit_reference"]


def test_what_followed_from_a_result_is_not_reused_once_that_is_recomputed(workspace):
    first = workspace.run(SMALL)
    forced = workspace.run(SMALL, "reference=none", "force=true")
    again = workspace.run(SMALL)
    assert again["reused"] == ["prepare", "fit_custom", "fit_reference"]
    times = [record["metrics"]["custom/fit_seconds"] for record in (first, forced, again)]
    assert times[0] != times[1] == times[2]


def test_a_damaged_result_is_computed_again(workspace):
    workspace.run(SMALL, "reference=none")
    (rows,) = workspace.root.glob("outputs/cache/prepare/*/X_train.npy")
    rows.write_bytes(rows.read_bytes()[:-8] + bytes(8))
    assert "prepare" not in workspace.run(SMALL, "reference=none")["reused"]


def test_a_sweep_runs_every_combination(place):
    overrides = ("kernel=linear,rbf", "-m", "C=0.1,10", "solver=smo", "tracking.experiment=sweep")
    place.svmlab("run", SMALL, *overrides)
    runs = [run for run in place.mlflow_runs("sweep") if "C" in run.data.params]
    grid = {(run.data.params["kernel"], run.data.params["C"]) for run in runs}
    assert grid == {(kernel, C) for kernel in ("linear", "rbf") for C in ("0.1", "10")}
    assert all(0.5 < run.data.metrics["custom/accuracy_cv"] <= 1 for run in runs)


def test_a_search_logs_its_choice_and_its_heat_map(place):
    record = place.run("dataset=moons", "search=grid", "search.Cs=[4]", "search.gammas=[0.001,2]")
    assert (record["params"]["C"], record["params"]["kernel.gamma"]) == ("4", "2")
    assert (record["folder"] / "plots" / "search.png").exists()
    assert "edge" in record["out"]


@pytest.mark.skipif("SVMLAB_SLOW_TESTS" not in os.environ, reason="set SVMLAB_SLOW_TESTS to run it")
def test_both_sides_agree_on_all_of_a9a(place, shared_data):
    files = (f"dataset.path={shared_data}/a9a.gz", f"dataset.test_path={shared_data}/a9a.t.gz")
    record = place.run("dataset=file", *files)
    assert record["verdict"] == "agree"
    assert record["metrics"]["custom/accuracy_test"] == pytest.approx(0.8506, abs=2e-4)


def test_showing_plots_without_a_screen_does_not_fail_the_run(place, first):
    if sys.platform != "linux" or "WAYLAND_DISPLAY" in os.environ:
        pytest.skip("there is a screen")
    assert "Note: " in place.run(SMALL, "C=10", "solver=smo", "plots.show=true")["out"]


def test_the_projects_own_conf_and_paths_hold_in_its_subfolders(workspace):
    workspace.edit("conf/config.yaml", "C: 1.0", "C: 3.0")
    workspace.edit("conf/kernel/rbf.yaml", "gamma: scale", "gamma: 0.5")
    name, target = "größe, (2) ${x}.csv", "${y} (m²)"
    rows = "".join(f"{'ab'[i % 2]},{i % 2 + i / 100},{i * 7 % 5}\n" for i in range(40))
    (workspace.root / "data").mkdir()
    (workspace.root / "data" / name).write_text(f"{target},u,v\n{rows}", encoding="utf-8")
    overrides = ("dataset=file", f"dataset.path={name}", f"dataset.target={target}")
    params = workspace.run(*overrides, cwd="data")["params"]
    assert (params["C"], params["kernel.gamma"]) == ("3", "0.5")
    assert (params["dataset.path"], params["dataset.target"]) == (f"data/{name}", target)


def test_another_programs_conf_is_left_alone(make_workspace):
    place = make_workspace(project=False, store=False)
    (place.root / "conf").mkdir()
    (place.root / "conf" / "config.yaml").write_text("learning_rate: 0.1\n")
    assert "kernel:" in place.svmlab("run", "--cfg", "job").out


def test_bad_settings_end_the_process_with_one_line_and_no_results(make_workspace):
    place = make_workspace(project=False, store=False)
    outcome = place.shell("svmlab", "run", "C=-1", check=False)
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err == "Error: C=-1 is not allowed; it should be greater than 0.\n"
    assert not [path for path in place.root.rglob("*") if path.is_file()]


@pytest.mark.parametrize("command", ["--version", "--help", "run --help", "ui -h", "stage -h"])
def test_help_imports_nothing_heavy(make_workspace, command):
    place = make_workspace(project=False, store=False)
    outcome = place.shell("svmlab", *command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert (__version__ if command == "--version" else "usage: svmlab") in outcome.out
    imported = {line.split()[-1] for line in outcome.err.splitlines()}
    assert not imported & {"numpy", "hydra", "mlflow", "rich", "pydantic"}


PROGRESS = """
from svmlab.cli import progress
progress.LIVE_SECONDS = progress.LOG_SECONDS = 0
with progress.watch("fit_custom", None) as report:
    report("half way")
"""


@pytest.mark.parametrize("connect", [pty.openpty, os.pipe])
def test_progress_shows_on_a_terminal_and_in_a_log(connect):
    reader, writer = connect()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run([sys.executable, "-c", PROGRESS], stderr=writer, env=environment, check=True)
    shown = os.read(reader, 10_000)
    os.close(reader)
    os.close(writer)
    assert b"Fitting svmlab: " in shown
    assert b"half way" in shown
    assert (b"\x1b[" in shown) == (connect is pty.openpty)
