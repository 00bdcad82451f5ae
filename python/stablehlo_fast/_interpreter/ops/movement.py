"""Ops that make tensors or rearrange their elements. Most of them return views."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...ir import Dense
from ..fault import Fault, reserve
from ..numerics import Array, as_ints, convert
from ..program import Op
from ..registry import kernel


@kernel(
    "constant", "sdy.constant", "chlo.constant", "arith.constant", elementwise=True, on_storage=True
)
def constant(op: Op) -> Array:
    value = op.attributes["value"]
    if not isinstance(value, Dense):
        raise Fault("only a dense tensor can be read as a constant")
    # Unsigned quantized storage is written as signless integers.
    return value.numpy().view(op.dtype)


def _shape_from(op: Op, sizes: Sequence[Array]) -> Sequence[int]:
    """The shape operand of an op's dynamic form, or else the result's own shape."""
    if not sizes:
        return op.shape
    shape = as_ints(sizes[0])
    reserve(shape, op.dtype)
    return shape


def align(x: Array, dims: Sequence[int], rank: int) -> Array:
    """Puts dimension `i` of `x` at `dims[i]`, among `rank` dimensions that are otherwise 1."""
    shape = [1] * rank
    for dim, size in zip(dims, x.shape, strict=True):
        shape[dim] = size
    return x.transpose(sorted(range(x.ndim), key=dims.__getitem__)).reshape(shape)


@kernel("iota", "dynamic_iota")
def iota(op: Op, *sizes: Array) -> Array:
    shape, dim = _shape_from(op, sizes), op.attributes["iota_dimension"]
    if 0 in shape:
        return np.empty(shape, op.dtype)
    indices = convert(np.arange(shape[dim]), op.dtype)
    return np.broadcast_to(align(indices, [dim], len(shape)), shape)


@kernel("broadcast_in_dim", "dynamic_broadcast_in_dim", on_storage=True)
def broadcast_in_dim(op: Op, x: Array, *sizes: Array) -> Array:
    shape = _shape_from(op, sizes)
    return np.broadcast_to(align(x, op.ints("broadcast_dimensions"), len(shape)), shape)


@kernel("broadcast", on_storage=True)
def broadcast(op: Op, x: Array) -> Array:
    return np.broadcast_to(x, (*op.ints("broadcast_sizes"), *x.shape))


@kernel("reshape", "dynamic_reshape", on_storage=True)
def reshape(op: Op, x: Array, *sizes: Array) -> Array:
    return x.reshape([-1 if size is None else size for size in _shape_from(op, sizes)])


@kernel("transpose", on_storage=True)
def transpose(op: Op, x: Array) -> Array:
    return x.transpose(op.ints("permutation"))


@kernel("reverse", on_storage=True)
def reverse(op: Op, x: Array) -> Array:
    return np.flip(x, tuple(op.ints("dimensions")))


@kernel("concatenate", on_storage=True)
def concatenate(op: Op, *inputs: Array) -> Array:
    return np.concatenate(inputs, op.attributes["dimension"])


@kernel("slice", "real_dynamic_slice", on_storage=True)
def static_slice(op: Op, x: Array, *bounds: Array) -> Array:
    names = ("start_indices", "limit_indices", "strides")
    starts, limits, strides = map(as_ints, bounds) if bounds else map(op.ints, names)
    for start, limit, stride, size in zip(starts, limits, strides, x.shape, strict=True):
        if not 0 <= start <= limit <= size or stride <= 0:
            raise Fault(f"cannot take {start}:{limit}:{stride} of a dimension of size {size}")
    return x[tuple(map(slice, starts, limits, strides))]


def _clamped_window(x: Array, starts: Sequence[Array], sizes: Sequence[int]) -> tuple[slice, ...]:
    window = []
    for start, size, available in zip(starts, sizes, x.shape, strict=True):
        if size > available:
            raise Fault(f"a slice of shape {list(sizes)} does not fit in {list(x.shape)}")
        first = min(max(int(start), 0), available - size)
        window.append(slice(first, first + size))
    return tuple(window)


@kernel("dynamic_slice", on_storage=True)
def dynamic_slice(op: Op, x: Array, *starts: Array) -> Array:
    return x[_clamped_window(x, starts, op.ints("slice_sizes"))]


@kernel("dynamic_update_slice", on_storage=True)
def dynamic_update_slice(op: Op, x: Array, update: Array, *starts: Array) -> Array:
    result = x.copy()
    result[_clamped_window(x, starts, update.shape)] = update
    return result


def padded(
    x: Array, value: Array, lows: Sequence[int], highs: Sequence[int], interiors: Sequence[int]
) -> Array:
    """`x` amid `value`. A negative edge cuts elements off."""
    if not (any(lows) or any(highs) or any(interiors)):
        return x
    shape, sources, targets = [], [], []
    for size, low, high, interior in zip(x.shape, lows, highs, interiors, strict=True):
        if interior < 0:
            raise Fault(f"the interior padding {interior} is negative")
        step = interior + 1
        total = low + size + max(size - 1, 0) * interior + high
        # Element i lands at low + i * step.
        first = max(0, -(low // step))
        count = max(0, min(size, -((low - total) // step)) - first)
        shape.append(total)
        sources.append(slice(first, first + count))
        targets.append(slice(low + first * step, low + (first + count) * step, step))
    reserve(shape, x.dtype)
    result = np.full(shape, value, x.dtype)
    result[tuple(targets)] = x[tuple(sources)]
    return result


@kernel("pad", "dynamic_pad", on_storage=True)
def pad(op: Op, x: Array, value: Array, *amounts: Array) -> Array:
    names = ("edge_padding_low", "edge_padding_high", "interior_padding")
    return padded(x, value, *(map(as_ints, amounts) if amounts else map(op.ints, names)))


@kernel("get_dimension_size", on_storage=True)
def get_dimension_size(op: Op, x: Array) -> Array:
    return np.array(x.shape[op.attributes["dimension"]], op.dtype)


@kernel("set_dimension_size", on_storage=True)
def set_dimension_size(op: Op, x: Array, size: Array) -> Array:
    dim, none = op.attributes["dimension"], [0] * x.ndim
    if op.shape and op.shape[dim] == x.shape[dim]:  # An older form, typed with the bound.
        return x
    highs = [int(size) - x.shape[dim] if axis == dim else 0 for axis in range(x.ndim)]
    return padded(x, np.zeros((), x.dtype), none, highs, none)
