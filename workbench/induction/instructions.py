"""Processor instructions that numba has no name for: atomics, prefetching and vector arithmetic."""

import math
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8

_FUSED = ("contract",)
_SQRT_HALF_BITS = 0x3FE6A09E667F3BCD
_MANTISSA_BITS = 52
# lg m = 2 atanh(s) / ln 2 with s = (m - 1) / (m + 1); ten terms reach double precision.
_SERIES = [2 / math.log(2) / power for power in range(19, 0, -2)]


def instruction(returns: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Wrap `emit(builder, *values)`, in which an array arrives as the pointer to its data."""

    def wrap(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = []
            for index, kind in enumerate(signature.args[0]):
                value = builder.extract_value(packed[0], index)
                if isinstance(kind, types.Array):
                    values.append(context.make_array(kind)(context, builder, value).data)
                elif isinstance(kind, types.Integer):
                    values.append(context.cast(builder, value, kind, types.int64))
                else:
                    values.append(value)
            return emit(builder, *values) or context.get_dummy_value()

        def typed(_context: Any, *arguments: Any) -> Any:
            return returns(types.StarArgTuple.from_types(arguments)), generate

        return cast(Callable[..., Any], intrinsic(typed))

    return wrap


@instruction(types.int64)
def fetch_add(builder: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to a counter that threads share, and return its former value."""
    return builder.atomic_rmw("add", builder.gep(counters, [index]), amount, "monotonic")


@instruction(types.int64)
def fetch(builder: Any, counters: Any, index: Any) -> Any:
    """Read a counter that another thread may change; a plain read can be hoisted out of a loop."""
    return builder.load_atomic(builder.gep(counters, [index]), "monotonic", 8)


@instruction(types.void)
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start to load an item of the flattened array into the cache. Any index is harmless."""
    byte_pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [byte_pointer, whole, whole, whole])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(
        function, [builder.bitcast(builder.gep(array, [index]), byte_pointer), whole(0), whole(3), whole(1)]
    )


@instruction(types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(0))


@instruction(types.float64)
def fused(builder: Any, first: Any, second: Any, added: Any) -> Any:
    """first * second + added, in one step where there is one. So its last bit depends on the processor."""
    return builder.fadd(builder.fmul(first, second, flags=_FUSED), added, flags=_FUSED)


@instruction(types.void)
def add_by_flag(builder: Any, cells: Any, first: Any, amount: Any, sums: Any, start: Any) -> None:
    """For `LANES` cells of 0 or 1 from `first`: add the amount to sums[start + cell * LANES + lane]."""
    floats, shorts = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(16), LANES)
    flags = builder.load(builder.bitcast(builder.gep(cells, [first]), shorts.as_pointer()), align=2)
    amounts, first_sums = in_every_lane(builder, amount), builder.gep(sums, [start])
    for flag in 0, 1:
        address = builder.gep(builder.bitcast(first_sums, floats.as_pointer()), [start.type(flag)])
        before = builder.load(address, align=8)
        is_hit = builder.icmp_unsigned("==", flags, shorts([flag] * LANES))
        builder.store(builder.select(is_hit, builder.fadd(before, amounts), before), address, align=8)


def in_every_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LANES)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@instruction(types.void)
def x_lg_x(builder: Any, source: Any, target: Any, start: Any) -> None:
    """target[i] = x lg x for the `LANES` values x of source from `start`; about 0 where x <= 0."""
    floats, whole = ir.VectorType(ir.DoubleType(), LANES), ir.VectorType(ir.IntType(64), LANES)

    def every(kind: Any, value: float) -> Any:
        return ir.Constant(kind, [value] * LANES)

    def at(array: Any) -> Any:
        return builder.bitcast(builder.gep(array, [start]), floats.as_pointer())

    x, tiny, one = builder.load(at(source), align=8), every(floats, 1e-100), every(floats, 1.0)
    x = builder.select(builder.fcmp_ordered(">", x, tiny), x, tiny)
    # x = m 2^exponent, with m between the square roots of 1/2 and 2.
    bits, shift = builder.bitcast(x, whole), every(whole, _MANTISSA_BITS)
    exponent = builder.ashr(builder.sub(bits, every(whole, _SQRT_HALF_BITS)), shift)
    m = builder.bitcast(builder.sub(bits, builder.shl(exponent, shift)), floats)
    s = builder.fdiv(builder.fsub(m, one), builder.fadd(m, one))
    square, series = builder.fmul(s, s), every(floats, _SERIES[0])
    for coefficient in _SERIES[1:]:
        series = builder.fadd(
            builder.fmul(series, square, flags=_FUSED), every(floats, coefficient), flags=_FUSED
        )
    exponent = builder.sitofp(builder.trunc(exponent, ir.VectorType(ir.IntType(32), LANES)), floats)
    builder.store(builder.fmul(x, builder.fadd(builder.fmul(series, s), exponent)), at(target), align=8)
