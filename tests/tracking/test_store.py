import shutil
import subprocess
import sys

import pytest

from svmlab.errors import UserError
from svmlab.tracking.runs import log_run, running
from svmlab.tracking.store import Store

OPEN = """
from pathlib import Path
from svmlab.tracking.store import Store
print(Store(Path.cwd() / "outputs").experiment_id("svmlab"))
"""


@pytest.fixture(scope="module")
def folder(make_workspace):
    return make_workspace().run("dataset=moons", "reference=none")["folder"]


def test_processes_can_open_a_new_store_together(tmp_path):
    command = [sys.executable, "-c", OPEN]
    processes = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(3)]
    assert [process.communicate()[0].strip() for process in processes] == [b"1"] * 3


def test_a_folder_is_logged_once_unless_its_run_was_deleted(workspace, folder):
    store = Store(workspace.root / "outputs")
    first, second = log_run(store, folder), log_run(store, folder)
    assert (first.is_new, second.is_new, second.run_id) == (True, False, first.run_id)
    store.client.delete_run(first.run_id)
    assert log_run(store, folder).is_new


def test_a_deleted_experiment_stays_deleted_and_its_name_is_used_again(workspace, folder):
    store = Store(workspace.root / "outputs")
    old = store.client.get_run(log_run(store, folder).run_id).info.experiment_id
    store.client.delete_experiment(old)
    logged = log_run(store, folder)
    assert [run.info.run_id for run in workspace.mlflow_runs()] == [logged.run_id]
    assert store.client.get_experiment(old).lifecycle_stage == "deleted"


def test_a_moved_project_keeps_its_artifacts_and_leaves_the_old_place(make_workspace, folder):
    old = make_workspace("old (1) 100%25 é").root
    before = log_run(Store(old / "outputs"), folder).run_id
    new = shutil.move(old, old.with_name("new #2?"))
    store = Store(new / "outputs")
    after = log_run(store, folder, {"sweep": "another"}).run_id
    for run_id in (before, after):
        listed = [file.path for file in store.client.list_artifacts(run_id, "plots")]
        assert "plots/confusion.png" in listed
    assert list(old.parent.iterdir()) == [new]


@pytest.mark.parametrize(("fault", "status"), [(OSError, "FAILED"), (KeyboardInterrupt, "KILLED")])
def test_an_unfinished_run_is_not_finished(workspace, fault, status):
    store = Store(workspace.root / "outputs")
    with pytest.raises(fault), running(store, store.experiment_id("svmlab"), {}, started=1):
        raise fault
    assert [run.info.status for run in workspace.mlflow_runs()] == [status]


def test_a_damaged_store_is_reported_in_one_line(tmp_path):
    (tmp_path / "mlflow.db").write_bytes(b"not a database" * 100)
    with pytest.raises(UserError, match="The MLflow store failed: file is not a database"):
        Store(tmp_path)


def test_the_tracking_uri_replaces_the_projects_store(workspace, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{workspace.root}/outputs/mlflow.db")
    logged = log_run(Store(tmp_path / "outputs"), folder)
    assert [run.info.run_id for run in workspace.mlflow_runs()] == [logged.run_id]
    assert not (tmp_path / "outputs" / "mlflow.db").exists()
