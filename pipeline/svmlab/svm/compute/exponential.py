"""The exponential of a vector: exp(u) = 2^n 2^f, with n whole and |f| <= 1/2."""

from typing import Any

import numpy as np
from llvmlite import ir

from svmlab.svm.compute.simd import VECTOR_BYTES, emit_fma, emit_maximum, lanewise

# By bits: the mantissa's length, the polynomial's degree (its error is about one rounding), and
# the lowest n, which is high enough that products with the result never become slow denormals.
_FORMATS = {32: (23, 5, -60.0), 64: (52, 11, -500.0)}


def _power_of_two_series(degree: int) -> list[float]:
    """Coefficients of a polynomial for 2^f, from the highest. It is exactly 1 at 0."""
    nodes = np.cos(np.pi * (np.arange(64) + 0.5) / 64) / 2
    slope = np.expm1(nodes * np.log(2)) / nodes
    return [*np.polyfit(nodes, slope, degree - 1).tolist(), 1.0]


def _emit_exp(builder: Any, u: Any) -> Any:
    count = u.type.count
    bits = 8 * VECTOR_BYTES // count
    mantissa, degree, lowest = _FORMATS[bits]
    integers = ir.VectorType(ir.IntType(bits), count)

    def constant(value: float) -> Any:
        return u.type([float(value)] * count)

    exponent = emit_maximum(builder, builder.fmul(u, constant(np.log2(np.e))), constant(lowest))
    # Adding this number rounds to a whole n, and leaves n in the mantissa's last bits.
    rounder = constant(1.5 * 2.0**mantissa)
    rounded = builder.fadd(exponent, rounder)
    fraction = builder.fsub(exponent, builder.fsub(rounded, rounder))
    power, *rest = map(constant, _power_of_two_series(degree))
    for coefficient in rest:
        power = emit_fma(builder, power, fraction, coefficient)
    shift = builder.shl(builder.bitcast(rounded, integers), integers([mantissa] * count))
    return builder.bitcast(builder.add(builder.bitcast(power, integers), shift), u.type)


exp = lanewise(_emit_exp, 1)  # for u up to 80; it does not overflow to infinity
