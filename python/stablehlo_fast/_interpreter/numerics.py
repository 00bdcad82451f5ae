"""Element types: their kinds, their bits, and the conversions between them."""

from __future__ import annotations

from functools import cache
from typing import Any, Literal, TypeAlias

import ml_dtypes
import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Kind: TypeAlias = Literal["bool", "signed", "unsigned", "float", "complex"]

F32: DType = np.dtype(np.float32)
F64: DType = np.dtype(np.float64)
C128: DType = np.dtype(np.complex128)
I64: DType = np.dtype(np.int64)
U64: DType = np.dtype(np.uint64)


@cache
def kind_of(dtype: DType) -> Kind:
    # By name, because `dtype.kind` is "V" for most of ml_dtypes.
    if dtype.name.startswith("int"):
        return "signed"
    if dtype.name.startswith("uint"):
        return "unsigned"
    return "bool" if dtype.kind == "b" else "complex" if dtype.kind == "c" else "float"


def is_integer(dtype: DType) -> bool:
    return kind_of(dtype) in ("signed", "unsigned")


def is_inexact(dtype: DType) -> bool:
    return kind_of(dtype) in ("float", "complex")


def is_foreign(dtype: DType) -> bool:
    """Whether it is a type of ml_dtypes, which NumPy's files hold as raw bytes."""
    return dtype.type.__module__ != "numpy"


def float_info(dtype: DType) -> Any:
    return ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]


@cache
def integer_range(dtype: DType) -> tuple[int, int]:
    info = ml_dtypes.iinfo(dtype)  # type: ignore[no-untyped-call]
    return int(info.min), int(info.max)


@cache
def width_of(dtype: DType) -> int:
    """The bits that hold the value, which may be fewer than those that store it."""
    if is_integer(dtype):
        low, high = integer_range(dtype)
        return (high - low).bit_length()
    if kind_of(dtype) == "float":
        return int(float_info(dtype).bits)
    return 1 if kind_of(dtype) == "bool" else 8 * dtype.itemsize


@cache
def native_dtype(dtype: DType) -> DType:
    """The narrowest type that holds every value of `dtype` and that the processor computes in."""
    if kind_of(dtype) == "float" and dtype.itemsize < 4:
        return F32
    if is_integer(dtype) and width_of(dtype) < 8:
        return np.dtype(np.int8 if kind_of(dtype) == "signed" else np.uint8)
    return dtype


def native(x: Array) -> Array:
    return x.astype(native_dtype(x.dtype), copy=False)


def precise(x: Array) -> Array:
    """`x` in f64, or in complex f64."""
    return x.astype(C128 if x.dtype.kind == "c" else F64, copy=False)


def convert(x: Array, dtype: DType) -> Array:
    """Floats round once, to nearest even. Integers wrap. A float saturates to an integer."""
    if x.dtype == dtype:
        return x
    x, target = native(x), kind_of(dtype)
    if x.dtype.kind == "c" and target != "complex":
        x = x.real
    if x.dtype.kind == "f" and is_integer(dtype):
        x = _saturate(x, dtype)
    elif target == "float" and dtype.itemsize < 4 and x.dtype != F32:
        x = _to_odd_f32(x)
    return x.astype(native_dtype(dtype), copy=False).astype(dtype, copy=False)


def _saturate(x: Array, dtype: DType) -> Array:
    low, high = integer_range(dtype)
    x = precise(x)
    too_high = x >= float(high + 1)  # A power of two, so exact where `high` is not.
    inside = np.where(too_high | np.isnan(x), 0.0, np.maximum(x, float(low)))
    wide = native_dtype(dtype)
    return np.where(too_high, wide.type(high), inside.astype(wide))


def _to_odd_f32(x: Array) -> Array:
    """Rounds to odd, which keeps a second rounding to a narrower type from going astray."""
    rounded = x.astype(F32)
    if x.dtype.kind in "iu" and x.dtype.itemsize == 8:
        # Each part is exact in f64, which the whole need not be.
        low = x & 0xFFFF
        error = ((x - low).astype(F64) - rounded) + low
    else:
        error = x.astype(F64) - rounded
    return round_to_odd(rounded, error)


def round_to_odd(rounded: Array, error: Array) -> Array:
    """Of the two floats around `rounded + error`, the one whose last bit is set."""
    is_inexact = (error > 0) | (error < 0)
    overshoots = is_inexact & (np.signbit(error) != np.signbit(rounded))
    return from_bits((to_bits(rounded) - overshoots) | is_inexact, rounded.dtype)


def to_bits(x: Array) -> Array:
    """The bits of each element, as an unsigned integer. Not for complex numbers."""
    bits = np.asarray(x).view(f"u{x.dtype.itemsize}")
    width = width_of(x.dtype)
    return bits & np.uint8((1 << width) - 1) if width < 8 else bits


def from_bits(bits: Array, dtype: DType) -> Array:
    """The values of `dtype` that the low bits of `bits` spell."""
    bits = bits.astype(f"u{dtype.itemsize}", copy=False)
    width = width_of(dtype)
    return np.asarray(bits & np.uint8((1 << width) - 1) if width < 8 else bits).view(dtype)


def sign_and_magnitude(x: Array) -> tuple[Array, Array]:
    """Whether each float's sign bit is set, and its other bits as an i64."""
    bits = to_bits(x).astype(U64)
    if x.dtype == ml_dtypes.float8_e8m0fnu:
        return np.zeros(x.shape, bool), bits.astype(I64)
    sign = np.uint64(1 << (width_of(x.dtype) - 1))
    return bits >= sign, (bits & ~sign).astype(I64)


def total_order(x: Array) -> Array:
    """Integers that compare as IEEE 754's totalOrder compares the floats."""
    negative, magnitude = sign_and_magnitude(x)
    if x.dtype.name.endswith("fnuz"):  # Their one NaN has the bits of a negative zero.
        magnitude = np.where(negative & (magnitude == 0), 128, magnitude)
    return np.where(negative, ~magnitude, magnitude)


def ulp_distance(a: Array, b: Array) -> Array:
    """The steps between two floats: none between two NaNs, and the most from a non-finite one."""
    if a.dtype.kind == "c":
        return np.asarray(np.maximum(ulp_distance(a.real, b.real), ulp_distance(a.imag, b.imag)))
    (a_negative, a_size), (b_negative, b_size) = sign_and_magnitude(a), sign_and_magnitude(b)
    across_zero = a_size.astype(U64) + b_size.astype(U64)
    steps = np.where(a_negative == b_negative, np.abs(a_size - b_size).astype(U64), across_zero)
    finite = np.isfinite(native(a)) & np.isfinite(native(b))
    return np.where(same_values(a, b), np.uint64(0), np.where(finite, steps, ~np.uint64(0)))


def same_values(a: Array, b: Array) -> Array:
    """Equality under which a NaN equals a NaN."""
    if a.dtype.kind == "c":
        return np.asarray(same_values(a.real, b.real) & same_values(a.imag, b.imag))
    a, b = native(a), native(b)
    return np.asarray((a == b) | ((a != a) & (b != b)))


def make_complex(real: Array, imag: Array) -> Array:
    """Unlike `real + 1j * imag`, keeps infinities and signed zeros."""
    shape = np.broadcast_shapes(real.shape, imag.shape)
    result = np.empty(shape, np.result_type(real.dtype, np.complex64))
    result.real, result.imag = real, imag
    return result


def as_index(x: Array) -> Array:
    """Integers as i64, clamped to where adding an offset cannot wrap."""
    x = native(x)
    if x.dtype.itemsize == 8:
        x = np.minimum(np.maximum(x, 0 if x.dtype == U64 else -(1 << 62)), 1 << 62)
    return x.astype(I64, copy=False)


def as_ints(x: Array) -> list[int]:
    return [int(item) for item in native(x).reshape(-1)]
