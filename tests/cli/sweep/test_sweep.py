import csv
import json
import os
import re
import shlex
import statistics
import sys
from pathlib import Path

import pytest

from svmlab.tracking import sweep_parent

SMALL = ("dataset=moons", "dataset.n_samples=80")
QUICK = (*SMALL, "reference=none")
# A line cannot separate the moons, so linear with C=inf fails.
GRID = ("kernel=linear,rbf", "C=0.1,inf", "seed=0,1")
SCORE = "custom/accuracy_cv"


def results(workspace, outcome):
    return workspace.root / re.search(r"Results: (.*)", outcome.out)[1]


def table(folder):
    with (folder / "jobs.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def computed(workspace, stage):
    manifests = workspace.root.glob(f"outputs/cache/{stage}/*/manifest.json")
    return {path: path.stat().st_mtime_ns for path in manifests}


@pytest.fixture(scope="module")
def grid(make_workspace, sweeps):
    workspace = make_workspace()
    outcome = workspace.svmlab("run", "-m", *SMALL, *GRID, check=False)
    (logged,) = sweeps(workspace.client)
    return workspace, outcome, logged


def test_a_failed_job_has_its_reason_and_the_others_go_on(grid):
    _, outcome, logged = grid
    failed = {f"kernel=linear C=inf seed={seed}" for seed in (0, 1)}
    assert len(logged.children) == 8
    assert {name for name, status in logged.statuses.items() if status != "FINISHED"} == failed
    for name in failed:
        run = logged.children[name]
        assert (run.info.status, run.data.params["C"]) == ("FAILED", "inf")
        assert "not separable" in run.data.tags["failure"]
        assert re.search(f"Failed: +{name}: .*not separable", outcome.out)
    assert (outcome.status, logged.parent.info.status) == (1, "FAILED")
    assert outcome.err.splitlines()[-1] == "Error: 2 of 8 jobs failed; the reasons are above."


def test_what_was_read_is_printed_once(grid):
    assert grid[1].out.count("moons: 80 rows (60 to train, 20 to test)") == 1


def test_the_ranking_is_by_the_mean_cross_validated_accuracy_over_seeds(grid):
    _, outcome, logged = grid
    expected = []
    for kernel, C in ("linear", "0.1"), ("rbf", "0.1"), ("rbf", "inf"):
        runs = [logged.children[f"kernel={kernel} C={C} seed={seed}"] for seed in (0, 1)]
        scores = [run.data.metrics[SCORE] for run in runs]
        expected.append((kernel, C, f"{sum(scores) / 2:.4f}", f"{statistics.stdev(scores):.4f}"))
    expected.sort(key=lambda row: row[2], reverse=True)
    for text in outcome.out, logged.parent.data.tags["mlflow.note.content"]:
        assert re.findall(r"(?m)^ *\d +(\w+) +(\S+) +(\S+) ± (\S+)", text) == expected
        assert re.search(r"linear +inf +FAILED", text)


def test_the_parent_holds_the_table_of_all_jobs_and_the_plots(grid, tmp_path):
    workspace, _, logged = grid
    folder = Path(workspace.client.download_artifacts(logged.parent.info.run_id, "", tmp_path))
    plots = {path.stem for path in folder.glob("plots/*.png")}
    assert plots == {"accuracy", "agreement", "support_vectors", "fit_times"}
    rows = table(folder)
    assert len(rows) == 8
    for row in rows:
        run = logged.children[f"kernel={row['kernel']} C={row['C']} seed={row['seed']}"]
        assert (row["run_id"], row["status"]) == (run.info.run_id, run.info.status)
        assert row[SCORE] == str(run.data.metrics.get(SCORE, ""))


def test_the_printed_command_reruns_the_winner(grid):
    workspace, outcome, logged = grid
    command = re.search(r"Rerun: +(.*)", outcome.out)[1]
    assert logged.parent.data.tags["rerun"] == command
    record = workspace.run(*shlex.split(command)[2:])
    winner = workspace.client.get_run(logged.parent.data.tags["best_run_id"]).data
    assert record["metrics"]["custom/dual_objective"] == winner.metrics["custom/dual_objective"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["C=1,2,-1"], "C=-1 is not allowed"),
        (["C=1,-1", "hydra.sweeper.max_batch_size=1"], "C=-1 is not allowed"),
        (["kernel=linear,rbf", "solver=linear"], "linear"),
        (["kernel=rbf,rfb"], "kernel=rfb is unknown"),
        (["c=1,2"], "did you mean C?"),
        (["tracking.experiment=a,b"], "one experiment"),
        (["C=range(1,1)"], "has no jobs"),
        (["C=1,2", "reference=null"], "as in reference=none"),
        (["C=1,2", "dataset=file", "dataset.path=~old.csv"], "there is no file"),
    ],
)
def test_one_bad_job_stops_the_sweep_before_any_work(workspace, overrides, message):
    outcome = workspace.svmlab("run", "-m", *overrides, check=False)
    (line,) = outcome.err.splitlines()
    assert outcome.status == 1
    assert message in line
    assert not (workspace.root / "outputs" / "cache").exists()
    assert not workspace.mlflow_runs()


def test_a_repeat_computes_and_logs_only_what_is_missing(workspace, sweeps, monkeypatch):
    monkeypatch.setattr(sweep_parent, "PAGE", 2)
    command = ("run", "-m", *QUICK, "C=1,2,3")
    first = workspace.svmlab(*command)
    (before,), fits = sweeps(workspace.client), computed(workspace, "fit_custom")
    again = workspace.svmlab(*command)
    assert sweeps(workspace.client)[0].parent.info.end_time == before.parent.info.end_time
    assert (again.out.count(", reused"), first.out.count("reused")) == (3, 0)
    old, new = (table(results(workspace, outcome)) for outcome in (first, again))
    assert [row | {"reused": "True"} for row in old] == new
    assert len(list(results(workspace, again).glob("plots/*.png"))) == 4

    workspace.client.delete_run(before.children["C=2"].info.run_id)
    assert "2 of 3 jobs are in MLflow already" in workspace.svmlab(*command).out
    (after,) = sweeps(workspace.client)
    assert after.statuses == dict.fromkeys(["C=1", "C=2", "C=3"], "FINISHED")
    assert "fit_custom" in after.children["C=2"].data.tags["reused"]
    assert computed(workspace, "fit_custom") == fits


def test_force_recomputes_once_what_the_jobs_have_in_common(workspace, sweeps):
    command = ("run", "-m", *SMALL, "solver=smo,cvxopt")
    workspace.svmlab(*command)
    before = {stage: computed(workspace, stage) for stage in ("prepare", "fit_reference")}
    outcome = workspace.svmlab(*command, "force=true")
    for stage, times in before.items():
        assert len(times) == 1
        assert computed(workspace, stage).keys() == times.keys()
        assert computed(workspace, stage) != times
    forced, _ = sweeps(workspace.client)
    assert "reused" not in forced.children["solver=smo"].data.tags
    assert forced.children["solver=cvxopt"].data.tags["reused"] == "prepare, fit_reference"
    assert "force" not in re.search("Rerun: .*", outcome.out)[0]


def test_equivalent_jobs_are_fitted_once_and_each_is_logged(workspace, sweeps):
    workspace.svmlab("run", "-m", *QUICK, "kernel=linear", "kernel.gamma=1,2")
    assert len(computed(workspace, "fit_custom")) == 1
    assert set(sweeps(workspace.client)[0].children) == {"kernel.gamma=1", "kernel.gamma=2"}


def test_changed_data_is_not_served_from_an_earlier_sweep_and_names_stay_text(workspace, sweeps):
    names = ["=1+1", "[b]${x}é"]
    command = ("run", "-m", "dataset=file", "dataset.path=my data.csv", "reference=none")
    scores = []
    for period in (1, 7):  # the labels follow x, and then they do not
        labels = [int(n // period % 2 if period > 1 else n < 20) for n in range(40)]
        lines = [f"{n + 0.5},{label},{label}" for n, label in enumerate(labels)]
        text = "\n".join([f"x,{','.join(names)}", *lines])
        (workspace.root / "my data.csv").write_text(text, encoding="utf-8")
        outcome = workspace.svmlab(*command, f"dataset.target={','.join(names)}", "cv=2")
        rows = table(results(workspace, outcome))
        scores.append(rows[0]["custom/dual_objective"])
        assert "reused" not in outcome.out
    assert scores[0] != scores[1]
    assert [row["dataset.target"] for row in rows] == ["'=1+1", names[1]]
    assert set(sweeps(workspace.client)[0].children) == {f"dataset.target={n}" for n in names}
    rerun = workspace.run(*shlex.split(re.search(r"Rerun: +(.*)", outcome.out)[1])[2:])
    assert "fit_custom" in rerun["reused"]


def test_a_disagreement_is_pointed_out_and_test_rows_never_rank(workspace):
    outcome = workspace.svmlab("run", "-m", *SMALL, "max_iter=2,-1", "cv=0")
    assert re.search(r"Check: +max_iter=2: our fit did not converge; reference_closer", outcome.out)
    assert "max_iter=-1:" not in outcome.out.partition("Rank")[2]
    assert "Best:" not in outcome.out


def test_the_jobs_notes_are_printed_once_and_again_in_a_repeat(workspace):
    command = ("run", "-m", *QUICK, "search=grid", "search.Cs=[0.001,1]", "search.gammas=[1]")
    for _ in range(2):
        outcome = workspace.svmlab(*command, "seed=0,1")
        assert outcome.out.count("Note:    every job: The best C, 1, is on the grid's edge") == 1
        assert "Search:  C=1 kernel.gamma=1, in the job seed=0" in outcome.out


def test_another_sweeper_gets_each_score_and_one_parent(workspace, sweeps, tmp_path):
    plugin = tmp_path / "hydra_plugins" / "climber.py"
    plugin.parent.mkdir()
    plugin.write_text(CLIMBER)
    sweeper = workspace.root / "conf" / "hydra" / "sweeper" / "climber.yaml"
    sweeper.parent.mkdir(parents=True)
    sweeper.write_text("_target_: hydra_plugins.climber.Climber\nCs: [inf, 1]\n")
    command = ("svmlab", "run", "-m", *QUICK, "kernel=linear", "hydra/sweeper=climber")
    paths = os.pathsep.join([str(tmp_path), *sys.path])
    outcome = workspace.shell(*command, env={"PYTHONPATH": paths}, check=False)
    (logged,) = sweeps(workspace.client)
    assert logged.statuses == {"C=inf": "FAILED", "C=1": "FINISHED"}
    seen = json.loads(re.search("Scores: (.*)", outcome.out)[1])
    assert seen == [0, logged.children["C=1"].data.metrics[SCORE]]

    # Two other studies, which start with the same trial. The first of them is repeated.
    for values in "[1,2]", "[1,2]", "[1,3]":
        workspace.shell(*command, f"hydra.sweeper.Cs={values}", env={"PYTHONPATH": paths})
    assert [set(sweep.children) for sweep in sweeps(workspace.client)[:-1]] == [
        {"C=1", "C=3"},
        {"C=1", "C=2"},
    ]


CLIMBER = """
from hydra.core.plugins import Plugins
from hydra.plugins.sweeper import Sweeper

class Climber(Sweeper):
    def __init__(self, Cs):
        self.Cs = Cs

    def setup(self, **context):
        self.folder = context["config"].hydra.sweep.dir
        self.trials = Plugins.instance().instantiate_launcher(**context)

    def sweep(self, arguments):
        batches = [[[*arguments, f"C={C}"]] for C in self.Cs]
        print("Scores:", [self.trials.launch(b, n)[0].return_value for n, b in enumerate(batches)])
        open(f"{self.folder}/best.yaml", "w").close()
"""
