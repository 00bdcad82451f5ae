"""Conversions, bit casts, reduced precision and quantization."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..._interpreter.numerics import (
    Array,
    DType,
    convert,
    integer_range,
    is_integer,
    kind_of,
    native,
    precise,
    width_of,
)
from ..case import Case
from ..elements import (
    ALL,
    COMPLEX,
    DTYPES,
    FLOATS,
    INTEGERS,
    QUANTIZED,
    WIDE_FLOATS,
    edge_values,
    is_subnormal,
    tensor_type,
)
from ..maker import Maker, generates
from .elementwise import pointwise

_PARTNERS = ("i1", "i32", "ui64", "f32", "f64", "c64")


def _convertible(x: Array, dtype: DType) -> Array:
    """The values whose conversion the specification defines: those that stay exact."""
    real = np.asarray(native(x).real)
    if kind_of(dtype) == "bool":
        return x
    if is_integer(dtype):
        low, high = integer_range(dtype)
        return x[[low - 1 < value < high + 1 for value in real.tolist()]]
    converted = precise(convert(x, dtype)).real
    exact = [
        a == b or (a != a and b != b)
        for a, b in zip(real.tolist(), converted.tolist(), strict=True)
    ]
    return x.compress(np.array(exact) & ~is_subnormal(DTYPES["f32"], converted))


@generates("convert", ALL)
def convert_elements(make: Maker) -> Iterator[Case]:
    for name in _PARTNERS:
        if name == make.type:
            continue
        other = DTYPES[name]
        yield pointwise(make, f"to_{name}", [_convertible(edge_values(make.dtype), other)], other)
        if make.type not in _PARTNERS and name in ("i32", "f32"):
            own = convert(_convertible(edge_values(make.dtype), other), other)
            yield pointwise(make, f"from_{name}", [_convertible(own, make.dtype)])
    if make.is_thorough:
        yield pointwise(make, "empty", [make.edges(0, 3)], DTYPES["f64"])


@generates("bitcast_convert", INTEGERS + FLOATS + COMPLEX)
def bitcast(make: Maker) -> Iterator[Case]:
    """The layout of the bits is the implementation's, so each case goes there and back."""
    width = width_of(make.dtype)
    x = make.edges(12, 2)
    x = np.where(native(x) == native(x), x, make.of(1))
    stops = {"itself": make.tensor(12, 2)}
    if make.kind != "complex" and width != 6:
        stops = {"same_width": f"tensor<12x2x{'' if make.kind == 'unsigned' else 'u'}i{width}>"}
    if make.is_thorough:
        stops |= {"narrower": "tensor<12x2x4xui8>", "wider": "tensor<12xui64>"}
    for variant, stop in stops.items():
        lines = [
            f"%0 = stablehlo.bitcast_convert %a0 : ({make.tensor(12, 2)}) -> {stop}",
            f"%1 = stablehlo.optimization_barrier %0 : {stop}",
            f"%2 = stablehlo.bitcast_convert %1 : ({stop}) -> {make.tensor(12, 2)}",
        ]
        yield make.program(variant, [x], lines, [("%2", make.tensor(12, 2))])


@generates("reduce_precision", WIDE_FLOATS)
def reduce_precision(make: Maker) -> Iterator[Case]:
    x = np.concatenate([edge_values(make.dtype), make.of([1.125, 1.375, 247.0, 248.0, 0.01])])
    for exponent, mantissa in ((4, 3), (5, 2), (8, 7), (11, 52)):
        attributes = f"exponent_bits = {exponent} : i32, mantissa_bits = {mantissa} : i32"
        yield pointwise(make, f"e{exponent}m{mantissa}", [x], attributes=attributes)


_QUANTIZATIONS = {
    "i8": "i8:f32, 0.5:-20",
    "ui8": "u8:f32, 0.25:128",
    "i4": "i4:f32, 2.0:1",
    "narrow_range": "i8<-127:127>:f32, 0.5",
    "per_axis": "i8:f32:1, {0.25:-30, 0.5:0, 2.0:7}",
}


@generates("uniform_quantize uniform_dequantize", QUANTIZED)
def quantize(make: Maker) -> Iterator[Case]:
    x, plain = make.of([[0, -1.1, 2.6], [1000, -1000, 7.3]]), make.tensor(2, 3)
    for variant, parameters in _QUANTIZATIONS.items():
        quantized = f"tensor<2x3x!quant.uniform<{parameters}>>"
        if make.op == "uniform_quantize":
            first, argument = f"uniform_quantize %a0 : ({plain}) -> {quantized}", x
        else:
            storage = DTYPES.get(variant, DTYPES["i8"])
            argument = convert(np.array([[0, 1, 2], [7, 5, 3]]), storage)
            first = f"bitcast_convert %a0 : ({tensor_type((2, 3), storage)}) -> {quantized}"
        lines = [
            f"%0 = stablehlo.{first}",
            f"%1 = stablehlo.uniform_dequantize %0 : ({quantized}) -> {plain}",
        ]
        yield make.program(variant, [argument], lines, [("%1", plain)])


@generates("add multiply maximum dot_general", QUANTIZED)
def on_quantized(make: Maker) -> Iterator[Case]:
    """Every value is on the grid, so integer and float arithmetic agree."""
    plain, quantized = make.tensor(2, 2), "tensor<2x2x!quant.uniform<i8:f32, 0.5>>"
    dims = ", contracting_dims = [1] x [0]" if make.op == "dot_general" else ""
    lines = [
        *(f"%{n} = stablehlo.uniform_quantize %a{n} : ({plain}) -> {quantized}" for n in (0, 1)),
        f"%2 = stablehlo.{make.op} %0, %1{dims} : ({quantized}, {quantized}) -> {quantized}",
        f"%3 = stablehlo.uniform_dequantize %2 : ({quantized}) -> {plain}",
    ]
    arguments = [make.of([[1.5, -2], [4, 0.5]]), make.of([[3, 2], [-1, 5]])]
    yield make.program("exact", arguments, lines, [("%3", plain)])
