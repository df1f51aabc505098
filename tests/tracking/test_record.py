from importlib.metadata import version

import pytest

from svmlab import __version__
from svmlab.tracking.record import spell

SECRET = "correct-horse-battery"


@pytest.fixture(scope="module")
def recorded(make_workspace):
    place = make_workspace()
    place.commit()
    place.edit("conf/config.yaml", "C: 1.0", "C: 2.0")
    (place.root / "conf" / "experiment" / "mine.yaml").write_text("# @package _global_\nseed: 7\n")
    for name in ("diary.txt", "conf/.env"):
        (place.root / name).write_text(SECRET)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_PASSWORD", SECRET)
        return place, place.run("dataset=moons", "reference=none")


def test_a_run_records_what_it_was_made_with(recorded):
    place, record = recorded
    provenance = record["provenance"]
    assert provenance["git_commit"] == place.shell("git", "rev-parse", "HEAD").out.strip()
    assert provenance["version"] == __version__
    assert provenance["libraries"]["numpy"] == version("numpy")
    assert len(provenance["code_hash"]) == len(record["data"]["split_hash"]) == 64
    assert provenance["cpu"]
    assert provenance["cores"] >= 1
    assert all(pool["num_threads"] >= 1 for pool in provenance["blas"])


def test_uncommitted_changes_are_kept_as_a_patch_that_git_takes(recorded):
    place, record = recorded
    patch = record["folder"] / "uncommitted.patch"
    assert record["provenance"]["git_dirty"]
    assert "+C: 2.0" in patch.read_text()
    assert "+seed: 7" in patch.read_text()
    place.shell("git", "apply", "--reverse", "--check", patch)


def test_neither_the_environment_nor_other_files_are_recorded(recorded):
    place, _ = recorded
    files = [path for path in (place.root / "outputs").rglob("*") if path.is_file()]
    assert not [path for path in files if SECRET.encode() in path.read_bytes()]


def test_a_value_has_one_spelling():
    values = [10, 10.0, 1e-5, float("inf"), True, "scale", [1, "é"]]
    assert list(map(spell, values)) == ["10", "10", "1e-05", "inf", "true", "scale", '[1, "é"]']
