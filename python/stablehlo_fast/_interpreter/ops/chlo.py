"""The elementwise ops of CHLO, and their namesakes in MHLO."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..numerics import (
    Array,
    convert,
    from_bits,
    make_complex,
    native,
    sign_and_magnitude,
    to_bits,
)
from ..program import Op
from ..registry import OPS, full_name, kernel
from . import special
from .arithmetic import exact, multiply
from .movement import align
from .transcendental import approximate

approximate("chlo.acos", "mhlo.acos")(np.arccos)
approximate("chlo.acosh", "mhlo.acosh")(np.arccosh)
approximate("chlo.asin", "mhlo.asin")(np.arcsin)
approximate("chlo.asinh", "mhlo.asinh")(np.arcsinh)
approximate("chlo.atan")(np.arctan)
approximate("chlo.atanh", "mhlo.atanh")(np.arctanh)
approximate("chlo.cosh", "mhlo.cosh")(np.cosh)
approximate("chlo.sinh", "mhlo.sinh")(np.sinh)
approximate("chlo.bessel_i1e")(special.bessel_i1e)
approximate("chlo.digamma")(special.digamma)
approximate("chlo.erf", "mhlo.erf")(special.erf)
approximate("chlo.erf_inv")(special.erf_inv)
approximate("chlo.erfc")(special.erfc)
approximate("chlo.lgamma")(special.lgamma)
approximate("chlo.polygamma")(special.polygamma)
approximate("chlo.zeta")(special.zeta)
exact("chlo.conj")(np.conj)
exact("chlo.is_inf")(np.isinf)
exact("chlo.is_neg_inf")(np.isneginf)
exact("chlo.is_pos_inf")(np.isposinf)


@exact("chlo.square")
def square(x: Array) -> Any:
    if x.dtype.kind != "c":
        return multiply(x, x)
    return make_complex((x.real - x.imag) * (x.real + x.imag), 2 * (x.real * x.imag))


@approximate("chlo._asin_acos_kernel")
def asin_acos_kernel(z: Array) -> Array:
    angle = np.arcsin(z)
    return make_complex(np.cosh(angle.imag) * np.sin(np.arccos(z).real), np.abs(angle.imag))


@kernel("chlo.next_after", elementwise=True)
def next_after(op: Op, x: Array, toward: Array) -> Array:
    a, b = native(x), native(toward)
    bits = to_bits(x)
    grows = (a < b) != sign_and_magnitude(x)[0]
    stepped = native(from_bits(np.where(grows, bits + 1, bits - 1), op.dtype))
    smallest = native(from_bits(np.array(1), op.dtype))
    # The types without a negative zero have their NaN in its place.
    stepped = np.where(~grows & (np.abs(a) == smallest), np.copysign(0 * a, a), stepped)
    stepped = np.where(a == 0, np.copysign(smallest, b), stepped)
    return convert(np.where(a == b, b, np.where((a != a) | (b != b), a + b, stepped)), op.dtype)


@kernel("chlo.constant_like")
def constant_like(op: Op, x: Array) -> Array:
    return np.broadcast_to(convert(np.array(op.attributes["value"]), op.dtype), x.shape)


def _register_broadcasting(name: str) -> None:
    @kernel(f"chlo.broadcast_{name.removeprefix('chlo.')}")
    def run(op: Op, *operands: Array) -> Any:
        rank = max(x.ndim for x in operands)
        if dims := op.ints("broadcast_dimensions"):
            operands = tuple(align(x, dims, rank) if x.ndim < rank else x for x in operands)
        return OPS[full_name(name)].kernel(op, *np.broadcast_arrays(*operands))


for _name in (
    *("add", "and", "atan2", "compare", "complex", "divide", "maximum", "minimum", "multiply"),
    *("or", "power", "remainder", "select", "shift_left", "shift_right_arithmetic"),
    *("shift_right_logical", "subtract", "xor", "chlo.next_after", "chlo.polygamma", "chlo.zeta"),
):
    _register_broadcasting(_name)
