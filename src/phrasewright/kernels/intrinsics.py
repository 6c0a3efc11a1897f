"""Machine instructions that Numba does not expose. LLVM lowers each for any processor."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def instruction(definition: Callable[..., Any]) -> Any:
    """Return a Numba intrinsic for `definition`, which returns a signature and an LLVM code generator."""
    return intrinsic(definition)


def get_element_pointer(
    context: Any, builder: Any, array_type: Any, array: Any, index: Any, width: int = 1
) -> Any:
    """Return the address of `width` elements starting at `array[index]`, bounds-checked if enabled."""
    view = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        for accessed_index in (index, builder.add(index, index.type(width - 1))):
            cgutils.do_boundscheck(context, builder, accessed_index, view.nitems)
    return builder.gep(view.data, [index])


@instruction
def atomic_add(_typing: Any, array: Any, index: Any, amount: Any) -> Any:
    """Perform `array[index] += amount` on integers atomically. The sum is independent of thread order."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        builder.atomic_rmw(
            "add", get_element_pointer(context, builder, array, args[0], args[1]), args[2], "monotonic"
        )

    return types.void(array, types.intp, array.dtype), generate_code


@instruction
def prefetch(_typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array` at the flat `index` into the CPU cache. An out-of-bounds `index` is safe."""

    def generate_code(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, int32(0), int32(3), int32(1)])

    return types.void(array, types.intp), generate_code


@instruction
def count_bits(_typing: Any, bits: Any) -> Any:
    """Return the number of set bits in `bits`."""
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@instruction
def find_lowest_bit(_typing: Any, bits: Any) -> Any:
    """Return the index of the lowest set bit in `bits`, or 64 if there is none."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate_code


@instruction
def get_float_bits(_typing: Any, number: Any) -> Any:
    """Return the bit pattern of the float32 `number` as an int32."""

    def generate_code(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.IntType(32))

    return types.int32(types.float32), generate_code
