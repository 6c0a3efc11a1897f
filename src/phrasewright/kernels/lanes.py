"""SIMD vectors of eight float32 lanes. The functions are named after the instructions that they emit.

LLVM's auto-vectoriser loses most of its gain on loops as short as a sentence, and needs `fastmath` for sums.
Rows that are loaded as vectors are padded to a multiple of LANES.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from phrasewright.kernels.intrinsics import get_element_pointer, instruction

LANES = 8
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_SHUFFLE_MASK = ir.VectorType(ir.IntType(32), LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    """The Numba type of the vector."""


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType("Lanes")


def _get_vector_pointer(context: Any, builder: Any, array_type: Any, args: Any) -> Any:
    if array_type.dtype not in (types.float32, types.int8) or array_type.layout != "C":
        raise TypeError("SIMD loads and stores need a contiguous float32 or int8 array")
    pointer = get_element_pointer(context, builder, array_type, args[0], args[1], LANES)
    return builder.bitcast(
        pointer, ir.VectorType(context.get_data_type(array_type.dtype), LANES).as_pointer()
    )


@instruction
def load(_typing: Any, array: Any, index: Any) -> Any:
    """Return the vector that starts at the flat `index` of `array`. Values of type int8 become float32."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        lanes = builder.load(_get_vector_pointer(context, builder, array, args), align=1)
        return builder.sitofp(lanes, _VECTOR) if array.dtype == types.int8 else lanes

    return _LANES(array, types.intp), generate_code


@instruction
def store(_typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the vector `lanes` to `array`, starting at the flat `index`."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.store(args[2], _get_vector_pointer(context, builder, array, args), align=4)

    return types.void(array, types.intp, _LANES), generate_code


@instruction
def splat(_typing: Any, number: Any) -> Any:
    """Return a vector with `number` in every lane."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _SHUFFLE_MASK(None))

    return _LANES(types.float32), generate_code


@instruction
def add(_typing: Any, a: Any, b: Any) -> Any:
    """Return `a + b` for each lane."""
    return _LANES(_LANES, _LANES), lambda _context, builder, _signature, args: builder.fadd(*args)


@instruction
def multiply(_typing: Any, a: Any, b: Any) -> Any:
    """Return `a * b` for each lane."""
    return _LANES(_LANES, _LANES), lambda _context, builder, _signature, args: builder.fmul(*args)


@instruction
def multiply_add(_typing: Any, a: Any, b: Any, c: Any) -> Any:
    """Return `a * b + c` for each lane."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        return builder.call(
            cgutils.get_or_insert_function(builder.module, function_type, "llvm.fmuladd.v8f32"), args
        )

    return _LANES(_LANES, _LANES, _LANES), generate_code


@instruction
def select_positive(_typing: Any, condition: Any, value: Any) -> Any:
    """Return `value` in the lanes where `condition` is positive, and zero in the others."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], _VECTOR(None)), args[1], _VECTOR(None))

    return _LANES(_LANES, _LANES), generate_code


@instruction
def sum_lanes(_typing: Any, lanes: Any) -> Any:
    """Return the sum of the elements of `lanes`."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        sums = args[0]
        for distance in (4, 2, 1):
            mask = _SHUFFLE_MASK([lane ^ distance for lane in range(LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, mask))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(_LANES), generate_code
