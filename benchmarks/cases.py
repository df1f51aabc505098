"""The problems on which the classifiers are compared."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.datasets import Data, clusters, moons, public, text

KERNEL, LINEAR, SPARSE, SMALL = "kernel", "linear", "sparse linear", "small"


class Case(NamedTuple):
    name: str
    group: str
    load: Callable[[], Data]
    settings: dict[str, Any]
    quick: bool = False
    series: str = ""  # cases that differ only in their rows, from the fewest


def _generated(
    group: str, name: str, data: Callable[[], Data], quick: bool = False, **settings: Any
) -> Case:
    return Case(name, group, data, settings, quick)


def _series(group: str, kernel: str, sizes: list[int]) -> list[Case]:
    return [
        Case(
            f"{kernel}, {rows:,} rows",
            group if rows >= 5000 else SMALL,
            partial(clusters, rows),
            {"kernel": kernel},
            quick=rows <= 5000,
            series=kernel,
        )
        for rows in sizes
    ]


def generated_cases() -> list[Case]:
    kernel, linear = partial(_generated, KERNEL), partial(_generated, LINEAR, kernel="linear")
    small, usual = partial(_generated, SMALL), partial(clusters, 10_000)
    separable = partial(clusters, 50_000, class_sep=2.5, flip_y=0)
    return [
        *_series(KERNEL, "rbf", [100, 300, 1000, 5000, 20_000, 100_000, 1_000_000]),
        kernel("moons", partial(moons, 20_000), quick=True),
        kernel("200 features, C=10", partial(clusters, 10_000, 200), C=10),
        kernel("C=0.01", usual, C=0.01),
        kernel("C=100", usual, quick=True, C=100),
        kernel("C=1000", usual, C=1000),
        kernel("gamma=0.001, C=10", usual, gamma=0.001, C=10),
        kernel("gamma=0.5", usual, gamma=0.5),
        kernel("imbalanced", partial(clusters, 20_000, weights=[0.97]), class_weight="balanced"),
        kernel("noisy", partial(clusters, 10_000, flip_y=0.4)),
        kernel("nearly separable", separable, quick=True),
        kernel("poly", usual, quick=True, kernel="poly", coef0=1),
        kernel("sigmoid", usual, kernel="sigmoid", gamma=0.01),
        kernel("10 classes", partial(clusters, 20_000, classes=10)),
        kernel("5 classes, ovr", partial(clusters, 10_000, classes=5), multiclass="ovr"),
        kernel("text, rbf", partial(text, 5000), gamma=1.0),
        *_series(LINEAR, "linear", [100, 1000, 5000, 20_000, 100_000, 1_000_000]),
        linear("linear, C=0.01", usual, C=0.01),
        linear("linear, C=100", partial(clusters, 5000), C=100),
        linear("linear, 200 features", partial(clusters, 5000, 200)),
        linear("linear, 5 classes", partial(clusters, 10_000, classes=5)),
        _generated(SPARSE, "text, linear", partial(text, 20_000), kernel="linear"),
        small("3 classes, 150 rows", partial(clusters, 150, 8, 3), quick=True),
        small("26 classes, 1,000 rows", partial(clusters, 1000, classes=26), quick=True),
        small("10 classes, 200 rows", partial(clusters, 200, classes=10)),
        small("784 features, 300 rows", partial(clusters, 300, 784)),
    ]


def public_cases(folder: Path) -> list[Case]:
    def case(name: str, group: str = KERNEL, quick: bool = False, **settings: Any) -> Case:
        words = [f"C={v}" if key == "C" else str(v) for key, v in settings.items()]
        return Case(
            ", ".join([name, *words]), group, partial(public, folder, name), settings, quick
        )

    return [
        case("svmguide1", SMALL, C=2),
        case("spambase", SMALL, quick=True, C=10),
        case("phoneme", quick=True, C=10),
        case("a9a"),
        case("letter", quick=True, C=10),
        case("letter", C=10, multiclass="ovr"),
        case("mnist", quick=True, C=10),
        case("mnist", C=10, multiclass="ovr"),
        case("phoneme", LINEAR, kernel="linear"),
        case("letter", LINEAR, kernel="linear"),
    ]
