"""Elementary functions. Each is computed in f64 and then rounded to the result's type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..numerics import U64, Array, convert, is_inexact, make_complex, native, precise
from ..program import Op
from ..registry import kernel


def approximate(*names: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Registers a function on f64 and complex f64."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @kernel(*names, elementwise=True)
        def run(op: Op, *operands: Array) -> Array:
            return convert(function(*map(precise, operands)), op.dtype)

        return function

    return register


approximate("exponential")(np.exp)
approximate("exponential_minus_one")(np.expm1)
approximate("exp2")(np.exp2)
approximate("log")(np.log)
approximate("log2")(np.log2)
approximate("sqrt")(np.sqrt)
approximate("sine")(np.sin)
approximate("cosine")(np.cos)
approximate("tan", "chlo.tan")(np.tan)
approximate("tanh")(np.tanh)


@approximate("rsqrt")
def reciprocal_square_root(x: Array) -> Any:
    return 1 / np.sqrt(x)


@approximate("cbrt")
def cube_root(x: Array) -> Any:
    if x.dtype.kind != "c":
        return np.cbrt(x)
    size, angle = np.cbrt(np.abs(x)), np.angle(x) / 3
    return make_complex(size * np.cos(angle), size * np.sin(angle))


@approximate("log_plus_one")
def log_plus_one(x: Array) -> Any:
    if x.dtype.kind != "c":
        return np.log1p(x)
    # NumPy adds the 1 first, which loses a small real part.
    near_zero = 0.5 * np.log1p(x.real * (2 + x.real) + x.imag * x.imag)
    size = np.where(np.abs(x) < 0.5, near_zero, np.log(np.hypot(1 + x.real, x.imag)))
    return make_complex(size, np.arctan2(x.imag, 1 + x.real))


@approximate("logistic")
def logistic(x: Array) -> Any:
    negative = x.real < 0
    small = np.exp(np.where(negative, x, -x))
    return np.where(negative, small, 1) / (1 + small)


@approximate("atan2")
def arc_tangent(y: Array, x: Array) -> Any:
    if x.dtype.kind != "c":
        return np.arctan2(y, x)
    return -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))


@kernel("power", elementwise=True)
def power(op: Op, base: Array, exponent: Array) -> Array:
    if is_inexact(op.dtype):
        # np.power takes a square root for an exponent of 0.5, which differs at -0 and -inf.
        return convert(np.float_power(precise(base), precise(exponent)), op.dtype)
    base, exponent = native(base), native(exponent)
    wrapped = np.power(convert(base, U64), convert(exponent, U64))
    # Under a negative exponent only 1 and -1 survive truncation, and the wrapped exponent has
    # the same parity.
    vanishes = (exponent < 0) & (base != 1) & (base != -1)
    return convert(np.where(vanishes, np.uint64(0), wrapped), op.dtype)
