"""The kernels. Each is a function of one number u, made from two rows x and z:

u = -gamma |x - z|^2        if the kernel is radial,
u = gamma x'z + coef0       otherwise.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from svmlab.svm.compute.compiling import internal
from svmlab.svm.compute.exponential import exp
from svmlab.svm.compute.rows import Array
from svmlab.svm.compute.simd import maximum

LINEAR, POLY, RBF, SIGMOID = range(4)


@internal(forceinline=True)
def formula(code: int, u: Any, degree: int) -> Any:
    """The kernel's values, for a vector u."""
    if code == RBF:
        return exp(u)
    if code == POLY:
        power = u if degree else u * 0 + 1
        for _ in range(degree - 1):
            power = power * u
        return power
    if code == SIGMOID:
        decay = exp(-2 * maximum(u, -20))
        return (1 - decay) / (1 + decay)  # tanh(u)
    return u


class Kind(NamedTuple):
    """What the solvers must know of a formula. Its functions take a bound on |u| and a degree."""

    code: int
    parameters: tuple[str, ...]
    size: Callable[[Array, int], Array]  # how large the value can be
    condition: Callable[[Array, int], Any]  # by how much it magnifies the rounding of u
    radial: bool = False
    definite: bool = True  # positive semidefinite, given coef0 >= 0


def _one(u: Array, degree: int) -> Array:
    return np.ones(len(u))


KERNELS = {
    "linear": Kind(LINEAR, (), lambda u, _: u, lambda u, _: 1),
    "poly": Kind(POLY, ("gamma", "degree", "coef0"), np.power, lambda u, degree: degree),
    "rbf": Kind(RBF, ("gamma",), _one, lambda u, _: u, radial=True),
    "sigmoid": Kind(SIGMOID, ("gamma", "coef0"), _one, lambda u, _: u, definite=False),
}


class Kernel(NamedTuple):
    """A kernel with its parameters, as compiled code reads it."""

    code: int
    radial: bool
    gamma: float
    coef0: float
    degree: int

    @classmethod
    def named(cls, name: str, gamma: float, coef0: float, degree: int) -> "Kernel":
        kind = KERNELS[name]
        gamma = float(gamma) if "gamma" in kind.parameters else 1.0
        coef0 = float(coef0) if "coef0" in kind.parameters else 0.0
        return cls(kind.code, kind.radial, gamma, coef0, int(degree))

    @property
    def kind(self) -> Kind:
        return next(kind for kind in KERNELS.values() if kind.code == self.code)

    @property
    def definite(self) -> bool:
        return self.kind.definite and self.coef0 >= 0
