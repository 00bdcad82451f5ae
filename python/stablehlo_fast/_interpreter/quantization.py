"""Between a quantized tensor's storage and the numbers that it stands for."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..ir import Quantization, Type
from .numerics import F64, I64, Array, convert, native, precise


def dequantize(x: Array, type: Type) -> Array:
    """The numbers in `x`, which has `type`. A tensor that is not quantized is returned as it is."""
    if (parameters := type.quantization) is None:
        return x
    expressed = parameters.expressed_type.dtype
    steps = convert(x, I64) - _spread(parameters.zero_points, parameters, x.ndim)
    scales = convert(_spread(parameters.scales, parameters, x.ndim), expressed)
    return convert(native(convert(steps, expressed)) * native(scales), expressed)


def quantize(x: Array, type: Type) -> Array:
    """The numbers `x` as a tensor of `type`, quantized or not."""
    if (parameters := type.quantization) is None:
        return convert(x, type.dtype)

    def expressed(values: Array) -> Array:
        return native(convert(values, parameters.expressed_type.dtype))

    scales = expressed(_spread(parameters.scales, parameters, x.ndim))
    zero_points = expressed(_spread(parameters.zero_points, parameters, x.ndim))
    steps = precise(expressed(expressed(expressed(x) / scales) + zero_points))
    clamped = np.clip(steps, parameters.storage_min, parameters.storage_max)
    return convert(np.rint(clamped), type.dtype)


def to_destination_type(x: Array, source: Type, destination: Type) -> Array:
    """Converts an operand to the element type of a region's argument."""
    if source.element_type == destination.element_type:
        return x
    return quantize(dequantize(x, source), destination)


def zeros(shape: Sequence[int], type: Type) -> Array:
    return quantize(np.zeros(shape, F64), type)


def _spread(values: Sequence[float], parameters: Quantization, rank: int) -> Array:
    if parameters.dimension is None:
        return np.array(values[0])
    return np.array(values).reshape(-1, *[1] * (rank - parameters.dimension - 1))
