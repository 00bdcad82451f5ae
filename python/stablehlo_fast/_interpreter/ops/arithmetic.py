"""Elementwise ops whose result is exact or rounded once."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from ..numerics import (
    F64,
    Array,
    convert,
    from_bits,
    kind_of,
    make_complex,
    native,
    precise,
    round_to_odd,
    to_bits,
    total_order,
)
from ..program import Op
from ..registry import kernel


def exact(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Registers a function on the processor's own types.

    Narrower floats compute in f32, which has over twice their digits, so that rounding twice
    gives what rounding once would.
    """

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @kernel(*names, elementwise=True)
        def run(op: Op, *operands: Array) -> Array:
            return convert(function(*map(native, operands)), op.dtype)

        return function

    return register


exact("add")(np.add)
exact("subtract")(np.subtract)
exact("negate")(np.negative)
exact("floor")(np.floor)
exact("ceil")(np.ceil)
exact("round_nearest_even")(np.rint)
exact("is_finite")(np.isfinite)
exact("real")(np.real)
exact("imag")(np.imag)
exact("complex")(make_complex)


@exact("abs")
def absolute(x: Array) -> Any:
    return np.hypot(precise(x.real), precise(x.imag)) if x.dtype.kind == "c" else np.abs(x)


@exact("multiply")
def multiply(a: Array, b: Array) -> Any:
    if a.dtype.kind != "c":
        return a * b
    # By parts, because NumPy fuses these operations on some processors only.
    return make_complex(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


@exact("divide")
def divide(a: Array, b: Array) -> Any:
    if a.dtype.kind == "c":
        return precise(a) / precise(b)
    if a.dtype.kind == "f":
        return a / b
    return np.where(b == 0, ~a.dtype.type(0), (a - np.fmod(a, b)) // b)


@exact("remainder")
def remainder(a: Array, b: Array) -> Any:
    if a.dtype.kind == "c":
        quotient = divide(a, b)
        return a - make_complex(np.trunc(quotient.real), np.trunc(quotient.imag)) * b
    return np.fmod(a, b) if a.dtype.kind == "f" else np.where(b == 0, a, np.fmod(a, b))


@exact("sign")
def sign(x: Array) -> Any:
    if x.dtype.kind != "c":
        return np.where(x == 0, x, np.sign(x))
    size = absolute(x)
    unit = make_complex(x.real / size, x.imag / size)
    return np.where(np.isnan(x), complex(math.nan, math.nan), np.where(size == 0, 0, unit))


@exact("round_nearest_afz")
def round_away_from_zero(x: Array) -> Any:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _lexicographic(order: Callable[[Any, Any], Any], a: Array, b: Array) -> Any:
    return np.where(a.real == b.real, order(a.imag, b.imag), order(a.real, b.real))


def _settle_ties(result: Array, a: Array, b: Array, merge: np.ufunc) -> Array:
    """Equal floats differ only if they are zeros, of which IEEE 754 takes -0 as the smaller."""
    if a.dtype.kind != "f" or not (ties := a == b).any():
        return result
    return np.where(ties, from_bits(merge(to_bits(a), to_bits(b)), a.dtype), result)


@exact("maximum")
def maximum(a: Array, b: Array) -> Any:
    if a.dtype.kind == "c":
        return np.where(_lexicographic(operator.gt, a, b), a, b)
    return _settle_ties(np.maximum(a, b), a, b, np.bitwise_and)


@exact("minimum")
def minimum(a: Array, b: Array) -> Any:
    if a.dtype.kind == "c":
        return np.where(_lexicographic(operator.lt, a, b), a, b)
    return _settle_ties(np.minimum(a, b), a, b, np.bitwise_or)


@exact("clamp")
def clamp(low: Array, x: Array, high: Array) -> Any:
    return minimum(maximum(x, low), high)


@kernel("select", elementwise=True)
def select(op: Op, condition: Array, on_true: Array, on_false: Array) -> Array:
    return np.where(condition, on_true, on_false)


_DIRECTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "EQ": operator.eq,
    "NE": operator.ne,
    "GE": operator.ge,
    "GT": operator.gt,
    "LE": operator.le,
    "LT": operator.lt,
}


@kernel("compare", elementwise=True)
def compare(op: Op, a: Array, b: Array) -> Any:
    order = _DIRECTIONS[op.attributes["comparison_direction"]]
    if a.dtype.kind == "c":
        return _lexicographic(order, a, b)
    if op.attributes.get("compare_type") == "TOTALORDER" and kind_of(a.dtype) == "float":
        return order(total_order(a), total_order(b))
    return order(native(a), native(b))


def _sum_and_error(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _halves(x: Array) -> tuple[Array, Array]:
    scaled = x * float(2**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high


@kernel("fma", elementwise=True)
def fused_multiply_add(op: Op, a: Array, b: Array, c: Array) -> Array:
    a, b, c = np.broadcast_arrays(precise(a), precise(b), precise(c))
    product = a * b
    if op.dtype != F64:  # Then the product is exact.
        return convert(round_to_odd(*_sum_and_error(product, c)), op.dtype)
    # Boldo and Melquiond's algorithm, which holds while no step overflows or underflows.
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    lost = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    total, error = _sum_and_error(c, product)
    result = np.array(total + round_to_odd(*_sum_and_error(error, lost)))
    sizes = np.abs(np.stack([a, b, c]))
    for index in map(tuple, np.argwhere(~((sizes > 1e-120) & (sizes < 1e120)).all(axis=0))):
        result[index] = _fma_by_fractions(float(a[index]), float(b[index]), float(c[index]))
    return result


def _fma_by_fractions(a: float, b: float, c: float) -> float:
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    value = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
