"""Sorting under any comparator, and the k largest elements."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ..fault import Fault
from ..numerics import Array, kind_of, native, total_order
from ..program import Body, Frame, Op
from ..registry import kernel
from .reductions import require_one_shape


@kernel("sort", framed=True, on_storage=True)
def sort(op: Op, frame: Frame, *inputs: Array) -> list[Array]:
    return sorted_by(op.regions[0], frame, inputs, op.attributes.get("dimension", -1))


def sorted_by(comparator: Body, frame: Frame, inputs: Sequence[Array], dim: int) -> list[Array]:
    require_one_shape(inputs)
    if not inputs[0].size:
        return list(inputs)
    moved = [np.moveaxis(x, dim, -1) for x in inputs]
    flat = [x.reshape(-1) for x in moved]

    def precedes(a: Array, b: Array) -> Array:
        return comparator.map(frame, [x[side] for x in flat for side in (a, b)])[0]

    order = _merge_sort(flat[0].size, moved[0].shape[-1], precedes).reshape(moved[0].shape)
    return [np.moveaxis(x[order], -1, dim) for x in flat]


def _merge_sort(size: int, length: int, precedes: Callable[[Array, Array], Array]) -> Array:
    """Sorts each row of `length` among the positions below `size`, stably.

    All the merges of one level happen at once: each element of a left run finds, by bisection,
    how many of the right run go before it. Rows are filled up with -1, which sorts last.
    """
    capacity = 1 << (length - 1).bit_length()
    order = np.full((size // length, capacity), -1)
    order[:, :length] = np.arange(size).reshape(-1, length)
    width = 1
    while width < capacity:
        left, right = order.reshape(-1, 2, width).transpose(1, 0, 2)
        runs = np.arange(len(left))[:, None]
        passed = np.zeros(left.shape, np.int64)
        for step in [width >> k for k in range(1, width.bit_length())] + [1]:
            probe = right[runs, passed + (step - 1)]
            passed += step * ((probe >= 0) & (left >= 0) & precedes(probe, left))
        passed[left < 0] = width
        # A comparator that is no order, such as < among NaNs, must still give a permutation.
        places = np.maximum.accumulate(passed, axis=1) + np.arange(width)
        from_left = np.zeros((len(left), 2 * width), bool)
        from_left[runs, places] = True
        order = np.empty(from_left.shape, np.int64)
        order[from_left], order[~from_left] = left.reshape(-1), right.reshape(-1)
        width *= 2
    return order.reshape(-1, capacity)[:, :length]


def top_k(x: Array, k: int, largest: bool = True) -> list[Array]:
    if not 0 <= k <= x.shape[-1]:
        raise Fault(f"cannot take {k} of {x.shape[-1]} elements")
    keys = total_order(x) if kind_of(x.dtype) == "float" else native(x)
    indices = np.argsort(~keys if largest else keys, axis=-1, kind="stable")[..., :k]
    return [np.take_along_axis(x, indices, -1), indices.astype(np.int32)]


@kernel("chlo.top_k", "mhlo.topk", on_storage=True)
def top_k_op(op: Op, x: Array) -> list[Array]:
    return top_k(x, op.attributes["k"], op.attributes.get("largest", True))
