"""A set of 512 bits as one value in a kernel, for which the compiler uses the widest registers there are.

It has `&`, `|` and `~`, and `+` for each of its eight words. An array holds such sets as int64 words.
Its words can also be eight sums of floats. A sum in memory takes four times as long to add to again.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from workbench.induction.instructions import LANES, in_every_lane, instruction
from workbench.induction.tree import Longs

WORD = 64
WIDTH = WORD * LANES

Wide = Any

_VECTOR = ir.VectorType(ir.IntType(WORD), LANES)
_FLOATS = ir.VectorType(ir.DoubleType(), LANES)


class _WideType(types.Type):  # type: ignore[misc]
    pass


_WIDE = _WideType("wide")
register_model(_WideType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _overload(operation: Callable[..., Any], name: str, operands: int) -> None:
    def typed(first: Any, second: Any = _WIDE) -> Any:
        return _WIDE if first == second == _WIDE else None

    type_callable(operation)(lambda _context: typed)
    lower_builtin(operation, *[_WIDE] * operands)(
        lambda _context, builder, _signature, values: getattr(builder, name)(*values)
    )


_overload(operator.and_, "and_", 2)
_overload(operator.or_, "or_", 2)
_overload(operator.add, "add", 2)
_overload(operator.invert, "not_", 1)


def new_sets(*shape: int) -> Longs:
    """Room for sets, each within one cache line."""
    size = math.prod(shape) * LANES
    words = np.empty(size + LANES, np.int64)
    return words[-words.ctypes.data // 8 % LANES :][:size].reshape(*shape, LANES)


def _address(builder: Any, sets: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(sets, _VECTOR.as_pointer()), [index])


@instruction(_WIDE)
def load(builder: Any, sets: Any, index: Any) -> Any:
    """The index counts sets from the start of the array, whatever its shape."""
    return builder.load(_address(builder, sets, index), align=8)


@instruction(types.void)
def store(builder: Any, sets: Any, index: Any, bits: Any) -> None:
    builder.store(bits, _address(builder, sets, index), align=8)


@instruction(_WIDE)
def repeated(builder: Any, word: Any) -> Any:
    """0 gives the empty set, and -1 the full one."""
    return in_every_lane(builder, word)


@instruction(types.boolean)
def is_empty(builder: Any, bits: Any) -> Any:
    filled = builder.icmp_unsigned("!=", bits, ir.Constant(_VECTOR, None))
    return builder.icmp_unsigned("==", builder.bitcast(filled, ir.IntType(LANES)), ir.IntType(LANES)(0))


@instruction(_WIDE)
def count_each_word(builder: Any, bits: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    count = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i{WORD}")
    return builder.call(count, [bits])


@instruction(_WIDE)
def add_to_lane(builder: Any, sums: Any, lane: Any, amount: Any) -> Any:
    """A lane past the last changes nothing."""
    is_hit = builder.icmp_unsigned("==", in_every_lane(builder, lane), _VECTOR(list(range(LANES))))
    added = builder.select(is_hit, in_every_lane(builder, amount), _FLOATS(None))
    return builder.bitcast(builder.fadd(builder.bitcast(sums, _FLOATS), added), _VECTOR)


@instruction(types.float64)
def sum_in_lane(builder: Any, sums: Any, lane: Any) -> Any:
    return builder.extract_element(builder.bitcast(sums, _FLOATS), lane)
