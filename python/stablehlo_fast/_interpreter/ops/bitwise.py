"""Elementwise ops on the bits of integers."""

from __future__ import annotations

import numpy as np

from ..numerics import U64, Array, convert, from_bits, kind_of, to_bits, width_of
from ..program import Op
from ..registry import kernel
from .arithmetic import exact

exact("and")(np.bitwise_and)
exact("or")(np.bitwise_or)
exact("xor")(np.bitwise_xor)
exact("not")(np.invert)


# NumPy defines a shift by the width or more as StableHLO does, and a negative count is here a
# large one.
@kernel("shift_left", elementwise=True)
def shift_left(op: Op, x: Array, count: Array) -> Array:
    return from_bits(to_bits(x) << to_bits(count), op.dtype)


@kernel("shift_right_logical", elementwise=True)
def shift_right_logical(op: Op, x: Array, count: Array) -> Array:
    return from_bits(to_bits(x) >> to_bits(count), op.dtype)


@kernel("shift_right_arithmetic", elementwise=True)
def shift_right_arithmetic(op: Op, x: Array, count: Array) -> Array:
    width = width_of(op.dtype)
    bits = to_bits(x)
    # All ones for a negative number, whose complement shifts in zeros.
    fill = to_bits(from_bits(np.negative(bits >> (width - 1)), op.dtype))
    return from_bits(((bits ^ fill) >> to_bits(count)) ^ fill, op.dtype)


@kernel("popcnt", elementwise=True)
def population_count(op: Op, x: Array) -> Array:
    return convert(np.bitwise_count(to_bits(x)), op.dtype)


@kernel("count_leading_zeros", elementwise=True)
def count_leading_zeros(op: Op, x: Array) -> Array:
    bits = to_bits(x)
    for distance in (1, 2, 4, 8, 16, 32):
        bits = bits | (bits >> distance)
    return convert(width_of(op.dtype) - np.bitwise_count(bits), op.dtype)


@kernel("chlo.mulhi", "mhlo.mulhi", elementwise=True)
def multiply_high(op: Op, a: Array, b: Array) -> Array:
    width = width_of(op.dtype)
    x, y = convert(a, U64), convert(b, U64)
    if width < 64:
        return from_bits((x * y) >> width, op.dtype)
    mask = 0xFFFFFFFF
    middle = (x >> 32) * (y & mask) + (((x & mask) * (y & mask)) >> 32)
    high = (
        (x >> 32) * (y >> 32) + (middle >> 32) + (((x & mask) * (y >> 32) + (middle & mask)) >> 32)
    )
    if kind_of(op.dtype) == "signed":
        high = high - (x >> 63) * y - (y >> 63) * x
    return from_bits(high, op.dtype)
