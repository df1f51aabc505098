"""Projects that are used at once, moved, or partly deleted."""

import shutil

import mlflow.pyfunc
import pytest

from svmlab.stages.folders import is_whole


def test_four_commands_at_once_in_a_new_project_all_succeed(make_workspace, start, quick):
    workspace = make_workspace(store=False)
    commands = [start(workspace.root, *quick, f"C={C}") for C in (1, 1, 2, 3)]
    assert [(command.finish(), command.err) for command in commands] == [(0, [])] * 4
    assert [is_whole(folder) for folder in workspace.root.glob("outputs/runs/*")] == [True] * 4
    logged = sorted((run.data.params["C"], run.info.status) for run in workspace.mlflow_runs())
    assert logged == [(C, "FINISHED") for C in "123"]  # equal results are logged once


@pytest.mark.parametrize("experiment", ["svmlab", "Default"])
def test_a_moved_project_keeps_its_plots_and_models(
    computed, start, quick, experiment, monkeypatch
):
    old = computed.root
    assert start(old, *quick, f"tracking.experiment={experiment}").finish() == 0
    computed.root = old.rename(old.with_name("moved (1) é"))
    assert start(computed.root, *quick, "tracking.experiment=other").finish() == 0

    client = computed.client
    (run,) = computed.mlflow_runs(experiment)
    plots = [file.path for file in client.list_artifacts(run.info.run_id, "plots")]
    assert "plots/confusion.png" in plots
    monkeypatch.setenv("MLFLOW_TRACKING_URI", client.tracking_uri)
    (logged,) = run.outputs.model_outputs
    for uri in (f"runs:/{run.info.run_id}/model", f"models:/{logged.model_id}"):
        model = mlflow.pyfunc.load_model(uri)
        assert set(model.predict(model.input_example)) <= {0, 1}
    assert list(old.parent.iterdir()) == [computed.root]
    assert not (computed.root / "mlruns").exists()


@pytest.mark.parametrize("deleted", ["mlflow.db", "artifacts", "run", "experiment"])
def test_whatever_was_deleted_the_next_command_logs_the_run_again(computed, start, quick, deleted):
    computed.svmlab(*quick)
    (old,) = computed.mlflow_runs()
    outputs = computed.root / "outputs"
    {
        "mlflow.db": (outputs / "mlflow.db").unlink,
        "artifacts": lambda: shutil.rmtree(outputs / "artifacts"),
        "run": lambda: computed.client.delete_run(old.info.run_id),
        "experiment": lambda: computed.client.delete_experiment(old.info.experiment_id),
    }[deleted]()
    command = start(computed.root, *quick)
    assert (command.finish(), command.err) == (0, [])
    new = command.out.split("MLflow:  run ")[1].split()[0]
    assert new != old.info.run_id
    assert is_whole(outputs / "artifacts" / new / "artifacts")
