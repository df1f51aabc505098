"""The data sets that `dataset=` names. A new one is an entry here and a file in conf/dataset/."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from svmlab.data import checks
from svmlab.data.checks import Check, flag, list_of, one_of, one_or_list, real, text, whole
from svmlab.data.limits import MAX_CELLS, MAX_CLASSES, check_shape
from svmlab.errors import UserError


@dataclass(frozen=True)
class Source:
    """A data set: the check of each of its settings, and how to make it from them.

    `make` returns rows (an array, or a DataFrame of numbers) and labels; files have none.
    `complete` fills in and checks the settings that depend on each other.
    """

    keys: dict[str, Check] = field(default_factory=dict)
    make: Callable[..., tuple[Any, Any]] | None = None
    complete: Callable[[dict[str, Any]], dict[str, Any]] = dict
    meaningful_nulls: tuple[str, ...] = ()

    @property
    def generated(self) -> bool:
        return "random_state" in self.keys


def _scikit_learn(function: str, **arguments: Any) -> Any:
    from sklearn import datasets

    return getattr(datasets, function)(**arguments)


def _bundled(name: str) -> tuple[Any, Any]:
    bunch = _scikit_learn(f"load_{name}", as_frame=True)
    return bunch.data, bunch.target_names[bunch.target]


def _separable(random_state: int, n_samples: int = 30) -> tuple[Any, Any]:
    import numpy as np

    # Unlike Generator's, RandomState's streams are the same in every NumPy version.
    X = np.random.RandomState(random_state).standard_normal((n_samples, 2))
    return X, np.where(X[:, 0] > X[:, 1], 1, -1)


def _complete_synthetic(settings: dict[str, Any]) -> dict[str, Any]:
    defaults = {"n_samples": 1000, "n_features": 10, "n_redundant": 0, "n_repeated": 0}
    used: dict[str, Any] = defaults | {"n_classes": 2, "n_clusters_per_class": 2} | settings
    check_shape("dataset=synthetic", used["n_samples"], used["n_features"])
    room = used["n_features"] - used["n_redundant"] - used["n_repeated"]
    informative = used.setdefault("n_informative", max(room, 1))
    if informative > room:
        raise UserError(
            f"dataset.n_features={used['n_features']} is less than n_informative + n_redundant "
            "+ n_repeated; raise it or lower them"
        )
    needed = (used["n_classes"] * used["n_clusters_per_class"] - 1).bit_length()
    if informative < needed:
        raise UserError(
            f"{used['n_classes']} classes of {used['n_clusters_per_class']} clusters need {needed} "
            "informative features; raise dataset.n_features and dataset.n_informative, "
            "or lower dataset.n_clusters_per_class"
        )
    if "weights" in used and used["n_classes"] - len(used["weights"]) not in (0, 1):
        raise UserError(f"dataset.weights needs a share for each of {used['n_classes']} classes")
    return used


_GENERATED = {"n_samples": whole(2, MAX_CELLS // 2), "random_state": whole(0, 2**32 - 1)}
_SYNTHETIC = _GENERATED | {
    "n_features": whole(1),
    "n_informative": whole(1),
    "n_redundant": whole(0),
    "n_repeated": whole(0),
    "n_classes": whole(2, MAX_CLASSES),
    "n_clusters_per_class": whole(1),
    "weights": list_of(real(0, 1)),
    "flip_y": real(0, 1),
    "class_sep": real(0),
    "hypercube": flag,
    "shift": one_or_list(real()),
    "scale": one_or_list(real()),
    "shuffle": flag,
}
READING_KEYS: dict[str, Check] = {
    "format": one_of(
        "csv", "excel", "parquet", "arff", "libsvm", aliases={"tsv": "csv", "xlsx": "excel"}
    ),
    "sheet": text,
    "encoding": checks.encoding,
    "delimiter": checks.character,
    "skip_rows": checks.count,
    "header": flag,
    "decimal": one_of("point", "comma", aliases={".": "point", ",": "comma"}),
    "date_format": checks.date_format,
    "missing": list_of(text),
}
_FILE = {
    **dict.fromkeys(["path", "test_path", "target"], text),
    **dict.fromkeys(["drop", "keep", "categorical"], list_of(text)),
    **READING_KEYS,
    "case_sensitive": flag,
}

DATASETS = {
    "synthetic": Source(
        _SYNTHETIC,
        partial(_scikit_learn, "make_classification"),
        _complete_synthetic,
        meaningful_nulls=("shift", "scale"),
    ),
    "separable": Source(_GENERATED, _separable),
    "moons": Source(_GENERATED | {"noise": real(0)}, partial(_scikit_learn, "make_moons")),
    "circles": Source(
        _GENERATED | {"noise": real(0), "factor": real(0, 0.999)},
        partial(_scikit_learn, "make_circles"),
    ),
    "iris": Source(make=partial(_bundled, "iris")),
    "wine": Source(make=partial(_bundled, "wine")),
    "breast_cancer": Source(make=partial(_bundled, "breast_cancer")),
    "digits": Source(make=partial(_bundled, "digits")),
    "file": Source(_FILE),
}
