"""The element types of the specification, and the values at their edges."""

from __future__ import annotations

from functools import cache

import ml_dtypes
import numpy as np

from .._interpreter.numerics import (
    Array,
    DType,
    convert,
    float_info,
    integer_range,
    is_integer,
    kind_of,
    precise,
    to_bits,
    width_of,
)

BOOLEAN = ("i1",)
SIGNED = tuple(f"i{width}" for width in (2, 4, 8, 16, 32, 64))
UNSIGNED = tuple(f"u{name}" for name in SIGNED)
TINY_FLOATS = (
    *("f4E2M1FN", "f6E2M3FN", "f6E3M2FN", "f8E3M4", "f8E4M3", "f8E4M3FN", "f8E4M3FNUZ"),
    *("f8E4M3B11FNUZ", "f8E5M2", "f8E5M2FNUZ", "f8E8M0FNU"),
)
WIDE_FLOATS = ("bf16", "f16", "f32", "f64")
COMPLEX = ("c64", "c128")
QUANTIZED = ("quant",)  # Quantized inside the program, with f32 going in and out.
INTEGERS = SIGNED + UNSIGNED
FLOATS = TINY_FLOATS + WIDE_FLOATS
NUMBERS = INTEGERS + FLOATS + COMPLEX
ALL = BOOLEAN + NUMBERS
# f8E8M0FNU has no zero to start a sum from.
SUMMABLE = tuple(name for name in ALL if name != "f8E8M0FNU")

DTYPES: dict[str, DType] = {
    name: np.dtype(getattr(ml_dtypes, spelling, spelling))
    for name, spelling in {
        "i1": "bool",
        **{name: name.replace("i", "int") for name in INTEGERS},
        **{name: f"float{name[1]}_{name[2:].lower()}" for name in TINY_FLOATS},
        **{name: name.replace("f", "float") for name in WIDE_FLOATS},
        **{name: name.replace("c", "complex") for name in COMPLEX},
    }.items()
}
_SPELLINGS = {dtype: name for name, dtype in DTYPES.items()} | {
    DTYPES["c64"]: "complex<f32>",
    DTYPES["c128"]: "complex<f64>",
}


def tensor_type(shape: tuple[int, ...], dtype: DType) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}{_SPELLINGS[dtype]}>"


def type_of(x: Array) -> str:
    return tensor_type(x.shape, x.dtype)


def literal(x: Array) -> str:
    """`x` as a dense attribute that reads back to the same values."""

    def spell(item: Array) -> str:
        if item.ndim:
            return f"[{', '.join(spell(item[index, ...]) for index in range(len(item)))}]"
        if item.dtype.kind == "c":
            return f"({spell(item.real)}, {spell(item.imag)})"
        if kind_of(item.dtype) != "float":
            return str(item.item()).lower()
        if not np.isfinite(value := precise(item)):
            return f"0x{int(to_bits(item)):X}"
        shortest = item[()] if item.itemsize >= 4 else value[()]
        digits, mark, exponent = str(shortest).partition("e")
        return digits + ".0" * ("." not in digits) + mark + exponent

    return f"dense<{spell(x) if x.size else ''}> : {type_of(x)}"


def holds(dtype: DType, values: Array) -> Array:
    """Which f64 values a float type has a place for: only rounding may change them."""
    rounded = precise(convert(values, dtype))
    overflows = np.abs(values) > float(float_info(dtype).max)
    is_lost = np.isnan(rounded) != np.isnan(values)
    has_infinity = np.isinf(precise(convert(np.array(np.inf), dtype)))
    lacks_zero = np.isnan(precise(convert(np.array(0.0), dtype)))
    underflows = lacks_zero & (np.abs(values) < float(float_info(dtype).smallest_normal))
    return np.asarray(~is_lost & (has_infinity | ~overflows) & ~underflows)


def is_subnormal(dtype: DType, values: Array) -> Array:
    """Which f64 values are subnormal in a float type, or in the f32 that stands in for it."""
    smallest = float(float_info(dtype if dtype.itemsize == 8 else DTYPES["f32"]).smallest_normal)
    return np.asarray((values != 0) & (np.abs(values) < smallest))


@cache
def edge_values(dtype: DType) -> Array:
    """The extremes and special values of a type, and a few plain ones.

    Complex numbers are finite and off the axes, because the specification leaves their exceptions
    to the implementation.
    """
    if kind_of(dtype) == "bool":
        return np.array([False, True])
    if kind_of(dtype) == "complex":
        return np.array([0.5 + 0.25j, -1.5 + 0.75j, 1.25 - 1.5j, -0.375 - 1.125j, 0.5 + 1j], dtype)
    if is_integer(dtype):
        low, high = integer_range(dtype)
        width = width_of(dtype)
        plain = {0, 1, 2, 3, 7, 100, -1, -2, -7, width - 1, width, high // 3, high // 2 + 1}
        chosen = sorted(n for n in plain | {low, low + 1, high - 1, high} if low <= n <= high)
        return convert(np.array(chosen, np.int64 if low else np.uint64), dtype)
    info = float_info(dtype)
    sizes = [0, 0.1, 0.5, 1, 1.5, 2.5, 3, 20, info.smallest_normal, info.max, np.inf]
    values = np.array([sign * float(size) for size in sizes for sign in (1, -1)] + [np.nan])
    rounded = convert(values[holds(dtype, values) & ~is_subnormal(dtype, values)], dtype)
    return rounded[np.sort(np.unique(to_bits(rounded), return_index=True)[1])]


def largest_exact_sum(dtype: DType) -> int:
    """The n up to which a type has every whole number."""
    if kind_of(dtype) == "bool":
        return 1
    if is_integer(dtype):
        return integer_range(dtype)[1]
    info = float_info(dtype)
    return min(2 << int(info.nmant), int(float(info.max)))
