"""Ops that change the type or the precision of elements."""

from __future__ import annotations

import numpy as np

from ..numerics import U64, Array, convert, float_info, from_bits, native, to_bits, width_of
from ..program import Op
from ..registry import kernel


# Quantized operands and results are converted on their way to and from every such kernel.
@kernel("convert", "uniform_quantize", "uniform_dequantize", elementwise=True)
def convert_elements(op: Op, x: Array) -> Array:
    return convert(x, op.dtype)


@kernel("bitcast_convert", elementwise=True, on_storage=True)
def bitcast(op: Op, x: Array) -> Array:
    """The parts of a wider element lie along the last dimension, the lowest bits first."""
    source, target = width_of(x.dtype), width_of(op.dtype)
    if x.dtype.kind == "c":
        parts = np.ascontiguousarray(x[..., None] if source >= target else x).view(op.dtype)
        return parts if source > target else parts[..., 0]
    if source == target:
        return from_bits(to_bits(x), op.dtype)
    bits = to_bits(x).astype(U64)
    shifts = np.arange(0, max(source, target), min(source, target), dtype=U64)
    if source > target:
        return from_bits(bits[..., None] >> shifts, op.dtype)
    return from_bits(np.bitwise_or.reduce(bits << shifts, axis=-1), op.dtype)


@kernel("reduce_precision", elementwise=True)
def reduce_precision(op: Op, x: Array) -> Array:
    if width_of(x.dtype) <= 8:  # These formats don't all follow IEEE 754.
        x = native(x)
    info = float_info(x.dtype)
    result = native(x)
    if (dropped := info.nmant - op.attributes["mantissa_bits"]) > 0:
        bits = to_bits(x)
        bits = bits + ((bits >> dropped) & 1) + ((1 << (dropped - 1)) - 1)
        result = native(from_bits(bits >> dropped << dropped, x.dtype))
    if (exponent_bits := op.attributes["exponent_bits"]) < info.nexp:
        bias = (1 << (exponent_bits - 1)) - 1
        size = np.abs(result)
        size = np.where(
            size >= 2.0 ** (bias + 1), np.inf, np.where(size < 2.0 ** (1 - bias), 0, size)
        )
        result = np.copysign(size, result)
    # Without a mantissa, a format has no NaN.
    for_nan = x if op.attributes["mantissa_bits"] else np.array(np.inf)
    return np.where(np.isnan(native(x)), convert(for_nan, op.dtype), convert(result, op.dtype))
