"""The classifiers' parameters, and what each accepts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from svmlab.svm.fitting import option_names
from svmlab.svm.kernels import KERNELS
from svmlab.svm.solvers import SOLVERS

Rule = tuple[Callable[[Any], Any], str]


@dataclass(kw_only=True, eq=False, repr=False)
class CommonParameters:
    """Those that `SVC` and `SVCCV` share. As scikit-learn asks, the constructor only stores."""

    kernel: str | Callable[[Any, Any], Any] = "rbf"
    degree: int = 3
    coef0: float = 0.0
    shrinking: bool = True
    tol: float = 1e-3
    cache_size: float = 200
    class_weight: dict[Any, float] | str | None = None
    verbose: bool = False
    max_iter: int = -1
    decision_function_shape: str = "ovr"
    break_ties: bool = False
    random_state: Any = None
    solver: str = "auto"
    solver_options: dict[str, Any] | None = None
    multiclass: str = "ovo"
    n_jobs: int | None = None
    max_time: float | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags


def uses_gamma(kernel: Any) -> bool:
    return isinstance(kernel, str) and kernel in KERNELS and "gamma" in KERNELS[kernel].parameters


def _is_number(value: Any) -> bool:
    return type(value) in (float, int) or (isinstance(value, Real) and not isinstance(value, bool))


def _is_whole(value: Any) -> bool:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def _one_of(*names: str) -> Rule:
    return lambda value: isinstance(value, str) and value in names, f"one of {', '.join(names)}"


def _either(first: Rule, second: Rule) -> Rule:
    return lambda value: first[0](value) or second[0](value), f"{first[1]}, or {second[1]}"


_NONE: Rule = (lambda value: value is None, "None")
_FLAG: Rule = (lambda value: isinstance(value, bool | np.bool_), "True or False")
_POSITIVE: Rule = (lambda value: _is_number(value) and 0 < value < np.inf, "a positive number")
_NOT_NEGATIVE: Rule = (
    lambda value: _is_number(value) and 0 <= value < np.inf,
    "a number from 0 up",
)
_COUNT: Rule = (lambda value: _is_whole(value) and value >= 0, "a whole number from 0 up")
_MAPPING: Rule = (lambda value: isinstance(value, Mapping), "a dict")

_RULES: dict[str, Rule] = {
    "C": (lambda value: _is_number(value) and value > 0, "a positive number, or inf"),
    "kernel": _either(_one_of(*KERNELS, "precomputed"), (callable, "a function")),
    "degree": _COUNT,
    "gamma": _either(_one_of("scale", "auto"), _NOT_NEGATIVE),
    "coef0": (lambda value: _is_number(value) and abs(value) < np.inf, "a finite number"),
    "shrinking": _FLAG,
    "tol": _POSITIVE,
    "cache_size": _POSITIVE,
    "class_weight": _either(_NONE, _either(_MAPPING, _one_of("balanced"))),
    "verbose": _either(_FLAG, _COUNT),
    "max_iter": (
        lambda value: _is_whole(value) and value >= -1,
        "a whole number; -1 sets no limit",
    ),
    "decision_function_shape": _one_of("ovr", "ovo"),
    "break_ties": _FLAG,
    "random_state": _either(
        _either(_NONE, _COUNT),
        (lambda value: isinstance(value, np.random.RandomState), "a RandomState"),
    ),
    "solver": _one_of("auto", *SOLVERS),
    "solver_options": _either(_NONE, _MAPPING),
    "multiclass": _one_of("ovo", "ovr"),
    "warm_start": _FLAG,
    "n_jobs": _either(_NONE, (lambda value: _is_whole(value) and value, "a whole number but 0")),
    "max_time": _either(_NONE, (lambda value: _is_number(value) and value > 0, "seconds, above 0")),
}

_OPTION_RULES: dict[str, Rule] = {
    "step": _either(_NONE, _POSITIVE),
    "penalty": _either(_NONE, _POSITIVE),
    "penalty_growth": _NOT_NEGATIVE,
    "passes": _either(_NONE, (lambda value: _is_whole(value) and value > 0, "a count above 0")),
    "shuffle": _FLAG,
    "multiplier": _FLAG,
}


def _require(name: str, value: Any, rule: Rule) -> None:
    if not rule[0](value):
        raise ValueError(f"{name} must be {rule[1]}, not {value!r}.")


def check(settings: Any) -> str:
    """Refuse a bad parameter in one line. Returns the solver, with "auto" resolved."""
    for name, rule in _RULES.items():
        _require(name, getattr(settings, name), rule)
    solver = settings.solver
    if solver == "auto":
        solver = "linear" if settings.kernel == "linear" else "smo"
    if solver == "linear" and settings.kernel != "linear":
        raise ValueError("solver='linear' is for kernel='linear' only. Use solver='auto'.")
    for name, value in (settings.solver_options or {}).items():
        if name not in (known := option_names(solver)):
            raise ValueError(
                f"solver={solver!r} has no option {name!r}. It has: {', '.join(known) or 'none'}."
            )
        if name in _OPTION_RULES:
            _require(f"The solver option {name}", value, _OPTION_RULES[name])
    return solver
