"""A fast, exact SVM classifier, inside a pipeline that makes results comparable and repeatable."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmlab.svm import SVC, SVCCV

__version__ = "0.1.0"
__all__ = ["SVC", "SVCCV"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `svmlab --help` does not wait for Numba and scikit-learn.
    if name in __all__:
        return getattr(import_module("svmlab.svm"), name)
    raise AttributeError(f"module 'svmlab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]
