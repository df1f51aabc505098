import inspect
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from sklearn.datasets import make_classification

from svmlab.data import DATASETS, load_split, resolve_settings, source_hash
from svmlab.errors import UserError

CONF = Path(__file__).parents[2] / "conf" / "dataset"


def configured(name):
    return yaml.safe_load((CONF / f"{name}.yaml").read_text())


@pytest.mark.parametrize("name", sorted({*DATASETS, *(path.stem for path in CONF.iterdir())}))
def test_each_data_set_has_a_config_file_with_all_its_keys(name):
    assert configured(name).keys() == {"name", *DATASETS[name].keys}
    assert configured(name)["name"] == name


@pytest.mark.parametrize("name", [name for name in DATASETS if name != "file"])
def test_each_built_in_data_set_loads_from_its_resolved_settings(name):
    settings = resolve_settings(configured(name), seed=3)
    assert resolve_settings(settings, seed=4) == settings
    split = load_split(settings, test_size=0.25, seed=3, scale="auto")
    assert set(split.y_train) == set(split.y_test)
    assert split.preprocessor().fit_transform(split.X_train).shape == split.X_train.shape


def test_every_argument_of_make_classification_is_a_setting():
    arguments = inspect.signature(make_classification).parameters.keys() - {"return_X_y"}
    assert DATASETS["synthetic"].keys.keys() == arguments


@pytest.mark.parametrize("change", [{"n_classes": 26}, {"n_features": 2}, {"shift": None}])
def test_one_synthetic_setting_can_be_changed_alone(change):
    assert resolve_settings(configured("synthetic") | change, seed=0).items() >= change.items()


@pytest.mark.parametrize(
    ("dataset", "message"),
    [
        ({"name": "moon"}, "did you mean 'moons'"),
        ({"name": "moons", "n_sample": 5}, "did you mean 'n_samples'"),
        ({"name": "iris", "noise": 1}, "takes none"),
        ({"name": "moons", "noise": -1}, "dataset.noise must be a number of at least 0"),
        ({"name": "moons", "noise": float("nan")}, "dataset.noise"),
        ({"name": "moons", "n_samples": 10.5}, "whole number"),
        ({"name": "synthetic", "n_features": 2, "n_classes": 3}, "need 3 informative"),
        ({"name": "synthetic", "n_informative": 11}, "n_features=10 is less"),
        ({"name": "synthetic", "n_samples": 10**8}, "limit"),
        ({"name": "file"}, "dataset.path=FILE"),
        ({"name": "file", "path": str(CONF / "moon.yaml")}, "did you mean 'moons.yaml'"),
        ({"name": "file", "path": str(CONF)}, "folder"),
        ({"name": "file", "encoding": "klingon"}, "text encoding"),
    ],
)
def test_bad_settings_are_refused_by_name(dataset, message):
    with pytest.raises(UserError, match=message):
        resolve_settings(dataset, seed=0)


def test_checking_settings_imports_no_numerical_library():
    code = (
        "import sys; from svmlab.data import resolve_settings\n"
        "resolve_settings({'name': 'synthetic'}, 0)\n"
        "assert not {'numpy', 'pandas', 'pyarrow', 'sklearn'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_source_hash_follows_content_and_role_but_not_names(write):
    a, twin, b = (write("x" * 10**5 + end, name) for end, name in zip("aab", "123", strict=True))
    assert source_hash({"path": a}) == source_hash({"path": twin})
    others = [{"path": a}, {"path": b}, {"path": a, "test_path": b}, {"path": b, "test_path": a}]
    assert len(set(map(source_hash, others))) == 4
