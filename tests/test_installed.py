"""The package as others get it: in a new environment that cannot see the checkout."""

import json
import os
import shutil
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

AWKWARD = """\
name: file
path: größe, (neu).csv
target: \\${x} (m²)
"""
LABELS = ["$a$", "${x}", "<b>x</b>", "=1+1"]


@pytest.fixture(scope="module")
def source(make_workspace, repository):
    """A git repository of the files that a build reads, as they are now."""
    place = make_workspace("source")
    shutil.rmtree(place.root / "outputs")
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(repository / "pipeline", place.root / "pipeline", ignore=skipped)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(repository / name, place.root)
    place.commit()
    return place


@pytest.fixture
def install(tmp_path, repository, source):
    """Install svmlab alone, and borrow its dependencies. Return the variables that activate it."""

    def install(requirement):
        home = tmp_path / "environment"
        venv.create(home, symlinks=True)
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
        # A folder named in a .pth file is searched, but its own .pth files are not read.
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
        options = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
        source.shell(home / "bin/python", "-m", "pip", "install", *options, requirement)
        _borrow_compiled_code(repository / "pipeline", packages)
        path = f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"
        variables = {"PATH": path, "PYTHONPATH": ""}
        where = source.shell("python", "-c", "import svmlab; print(svmlab)", env=variables).out
        assert str(home) in where
        return variables

    return install


def _borrow_compiled_code(ours, theirs):
    """It saves a compilation. Numba checks that it belongs to the source beside it."""
    for path in ours.rglob("*.nb[ic]"):
        copy = theirs / path.relative_to(ours)
        if copy.parent.parent.is_dir():
            copy.parent.mkdir(exist_ok=True)
            shutil.copy(path, copy)


def test_a_wheel_gives_a_project_in_which_dvc_follows_conf(source, install, make_workspace):
    source.shell(sys.executable, "-m", "hatchling", "build", "--target", "wheel")
    (wheel,) = source.root.glob("dist/*.whl")
    tops = {name.split("/")[0].split("-")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert tops == {"svmlab"}
    active, place = install(wheel), make_workspace("my project", project=False)
    place.shell("svmlab", "init", ".", env=active)
    rows = (f"{n % 4 + n / 1000},{LABELS[n % 4]}\n" for n in range(40))
    table = "=1+1,${x} (m²)\n" + "".join(rows)
    (place.root / "größe, (neu).csv").write_text(table, encoding="utf-8")
    (place.root / "conf/dataset/mine.yaml").write_text(AWKWARD, encoding="utf-8")
    place.edit("conf/config.yaml", "dataset: synthetic", "dataset: mine")
    place.edit("conf/config.yaml", "C: 1.0", "C: 7.0")
    place.commit()
    place.shell("dvc", "repro", env=active)
    (run,) = place.mlflow_runs()
    assert (run.data.params["C"], run.data.params["dataset.target"]) == ("7", "${x} (m²)")
    changed = place.shell("git", "status", "--porcelain").out.splitlines()
    assert changed == [" M params.yaml", "?? dvc.lock"]
    predicted = place.svmlab("predict", run.info.run_id, "größe, (neu).csv").out.splitlines()
    assert predicted[1:5] == ["$a$", "${x}", "<b>x</b>", "'=1+1"]


def test_an_install_from_git_runs_in_an_empty_folder(source, install, make_workspace):
    active = install(f"git+{source.root.as_uri()}")
    place = make_workspace(project=False, store=False)
    place.shell("svmlab", "run", env=active)
    assert [path.name for path in place.root.iterdir()] == ["outputs"]
    (record,) = place.root.glob("outputs/runs/*/run.json")
    assert json.loads(record.read_bytes())["verdict"] == "agree"
