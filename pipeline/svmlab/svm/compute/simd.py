"""A 64-byte vector of floats for compiled code, with arithmetic on all its lanes at once.

Numba's automatic vectoriser cannot hold a tile of products in registers, find an arg-max or take
an exponential. LLVM maps this type onto whatever vector registers the machine has. Scalars mix
freely with vectors and take their precision. The functions exist in compiled code only, address
C-contiguous arrays by flat position, and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

VECTOR_BYTES = 64
_INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


def _llvm_type(dtype: types.Float) -> ir.VectorType:
    element = ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType()
    return ir.VectorType(element, 8 * VECTOR_BYTES // dtype.bitwidth)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, _llvm_type(vector.dtype))


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, len(lanes))(lanes))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    target = _llvm_type(vector.dtype)
    scalar = context.cast(builder, value, kind, vector.dtype)
    first = builder.insert_element(target(ir.Undefined), scalar, _INT32(0))
    return _shuffle(builder, first, [0] * target.count)


def lanewise(emit: Callable[..., Any], arity: int, name: Any = None) -> Any:
    """Make `emit(builder, *vectors)` callable in compiled code, on vectors and scalars."""
    name = name or emit

    def result_type(*kinds: Any) -> Vector | None:
        return next((kind for kind in kinds if isinstance(kind, Vector)), None)

    # Numba reads a typer's signature, so each arity needs its own.
    typer = {
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a, b),
        3: lambda a, b, c: result_type(a, b, c),
        4: lambda a, b, c, d: result_type(a, b, c, d),
    }[arity]
    type_callable(name)(lambda context: typer)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(
            builder, *(_broadcast(context, builder, *pair, signature.return_type) for pair in pairs)
        )

    if name is emit:
        lower_builtin(name, *[types.Any] * arity)(lower)
    else:  # an operator keeps its meaning on other types
        for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
            lower_builtin(name, *kinds)(lower)
    return name


def emit_fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    bits = 8 * VECTOR_BYTES // a.type.count
    kind = ir.FunctionType(a.type, [a.type] * 3)
    name = f"llvm.fmuladd.v{a.type.count}f{bits}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [a, b, c])


def emit_if_greater(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


def emit_maximum(builder: Any, a: Any, b: Any) -> Any:
    return emit_if_greater(builder, a, b, a, b)


lanewise(ir.IRBuilder.fadd, 2, operator.add)
lanewise(ir.IRBuilder.fsub, 2, operator.sub)
lanewise(ir.IRBuilder.fmul, 2, operator.mul)
lanewise(ir.IRBuilder.fdiv, 2, operator.truediv)
fma = lanewise(emit_fma, 3)  # a * b + c
if_greater = lanewise(emit_if_greater, 4)  # then if a > b else otherwise
maximum = lanewise(emit_maximum, 2)  # b where either is NaN


def _address(context: Any, builder: Any, array: Any, values: Any, target: Any) -> Any:
    data = context.make_array(array)(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), target.as_pointer())


@intrinsic
def lanes(typing: Any, array: Any) -> Any:
    """How many of the array's elements one vector holds."""
    count = _llvm_type(array.dtype).count
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def splat(typing: Any, array: Any, value: Any) -> Any:
    """A vector of the array's precision, with `value` in every lane."""
    vector = Vector(array.dtype)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _broadcast(context, builder, values[1], value, vector)

    return vector(array, value), emit


@intrinsic
def load(typing: Any, array: Any, position: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values, _llvm_type(array.dtype))
        return builder.load(address, align=1)

    return Vector(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, values, values[2].type), align=1)

    return types.void(array, types.intp, Vector(array.dtype)), emit


@intrinsic
def add_to(typing: Any, array: Any, position: Any, vector: Any) -> Any:
    """Add a vector of either precision to a stretch of a float64 array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        wide = ir.VectorType(ir.DoubleType(), values[2].type.count)
        address = _address(context, builder, array, values, wide)
        total = builder.fadd(builder.load(address, align=1), builder.fpext(values[2], wide))
        builder.store(total, address, align=1)

    return types.void(array, types.intp, vector), emit


def _across_lanes(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = values[0]
        while (count := value.type.count) > 1:
            low = _shuffle(builder, value, list(range(count // 2)))
            high = _shuffle(builder, value, list(range(count // 2, count)))
            value = combine(builder, low, high)
        return builder.extract_element(value, _INT32(0))

    return intrinsic(lambda typing, vector: (vector.dtype(vector), emit))


largest = _across_lanes(emit_maximum)
summed = _across_lanes(ir.IRBuilder.fadd)


@intrinsic
def claim(typing: Any, counter: Any) -> Any:
    """Take the next number from `counter[0]`, which threads share."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", data, data.type.pointee(1), "monotonic")

    return counter.dtype(counter), emit
