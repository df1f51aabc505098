import subprocess
import sys

import pytest


@pytest.fixture
def empty(make_workspace):
    return make_workspace(project=False, store=False)


def files(root):
    paths = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def test_a_new_project_has_the_checkouts_files_and_a_repository(empty, repository):
    empty.svmlab("init", "my project/ü")
    written = files(empty.root / "my project/ü")
    assert {"conf/kernel/rbf.yaml", "dvc.yaml", "params.yaml", ".dvc/config"} <= written.keys()
    assert written == {name: (repository / name).read_bytes() for name in written}
    assert (empty.root / "my project/ü/.git").is_dir()


def test_nothing_is_overwritten_and_outputs_are_ignored_all_the_same(empty):
    empty.svmlab("init", ".")
    empty.edit("conf/config.yaml", "C: 1.0", "C: 7.0")
    (empty.root / ".gitignore").write_text("mine\n")
    (empty.root / "params.yaml").unlink()
    before = files(empty.root)
    assert "Kept as they were: .gitignore, conf/config.yaml\n" in empty.svmlab("init", ".").out
    assert before.items() <= files(empty.root).items()
    assert "C: 7.0" in (empty.root / "params.yaml").read_text()
    assert empty.shell("git", "check-ignore", "outputs/mlflow.db").out


def test_a_project_inside_a_repository_joins_it_unless_it_is_ignored_there(empty):
    empty.shell("git", "init", "--quiet")
    (empty.root / ".gitignore").write_text("ignored/\n")
    for name, is_own in (("inside", False), ("ignored", True)):
        empty.svmlab("init", name)
        assert (empty.root / name / ".git").exists() == is_own


@pytest.mark.parametrize("name", ["there/conf/config.yaml", "there/dvc.yaml", "there"])
def test_another_projects_folder_or_a_file_is_refused_untouched(empty, name):
    (empty.root / name).parent.mkdir(parents=True, exist_ok=True)
    (empty.root / name).write_text("other: 1\n")
    outcome = empty.svmlab("init", "there", check=False)
    assert (outcome.status, name in outcome.err) == (1, True)
    assert files(empty.root) == {name: b"other: 1\n"}


@pytest.mark.parametrize("command", ["predict", "reproduce", "init"])
def test_help_is_short_and_loads_no_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "svmlab", command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert done.stdout.startswith(f"usage: svmlab {command}")
    assert len(done.stdout.splitlines()) < 24
    assert not any(name in done.stderr for name in ("numpy", "hydra", "mlflow", "pydantic"))
