"""Gather and scatter."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..case import Case
from ..elements import ALL, DTYPES, SUMMABLE, type_of
from ..maker import Maker, generates, ints, region, sizes

_ROWS = "offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1"
# The operand's shape, the indices, the dimension numbers, the slice sizes and the result's shape.
_GATHERS = {
    "rows": ((5, 4), np.array([3, 0, 3, 4], np.int32), _ROWS, (1, 4), (4, 4)),
    "out_of_range": (
        (5, 4),
        np.array([-1, 5, 2**31 - 1, -(2**31)], np.int32),
        _ROWS,
        (1, 3),
        (4, 3),
    ),
    "unsigned": ((5, 4), np.array([255, 1], np.uint8), _ROWS, (1, 4), (2, 4)),
    "extreme_i64": (
        (5, 4),
        np.array([2**63 - 1, 2**32, -(2**63)], np.int64),
        _ROWS,
        (1, 4),
        (3, 4),
    ),
    "no_indices": ((5, 4), np.zeros(0, np.int32), _ROWS, (1, 4), (0, 4)),
    "empty_slices": ((5, 4), np.array([1, 2], np.int32), _ROWS, (1, 0), (2, 0)),
    "windows": (
        (4, 5, 3),
        np.array([[0, 4, 2], [1, 3, -1]], np.int32),
        "offset_dims = [0, 2, 3], start_index_map = [1, 0], index_vector_dim = 0",
        (2, 3, 2),
        (2, 3, 3, 2),
    ),
    "batched": (
        (2, 5, 3),
        np.array([[[4], [1]], [[0], [9]], [[2], [2]]], np.int32),
        "offset_dims = [2], collapsed_slice_dims = [1], operand_batching_dims = [0], "
        "start_indices_batching_dims = [1], start_index_map = [1], index_vector_dim = 2",
        (1, 1, 3),
        (3, 2, 3),
    ),
}


@generates("gather dynamic_gather", ALL)
def gather(make: Maker) -> Iterator[Case]:
    for variant, (shape, indices, numbers, slice_sizes, result) in make.some(_GATHERS):
        operands = [make.edges(*shape), indices]
        attributes = f"dimension_numbers = #stablehlo.gather<{numbers}>"
        if make.op == "gather":
            attributes += f", slice_sizes = {ints(slice_sizes)}"
        else:
            operands.append(sizes(*slice_sizes))
        yield make.case(variant, operands, [make.tensor(*result)], attributes)


_INTO_ROWS = (
    "update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], "
    "index_vector_dim = 1"
)
_INTO_WINDOWS = (
    "update_window_dims = [0, 2], scatter_dims_to_operand_dims = [1, 0], index_vector_dim = 0"
)
# The input's shape, the indices, the dimension numbers and the updates' shape.
_SCATTERS = {
    "repeated": ((5, 4), np.array([3, 0, 3], np.int32), _INTO_ROWS, (3, 4)),
    "out_of_range": ((5, 4), np.array([-1, 5, 2, 2**31 - 1], np.int32), _INTO_ROWS, (4, 3)),
    "extreme_i64": ((5, 4), np.array([2**32, 1, -(2**63)], np.int64), _INTO_ROWS, (3, 4)),
    "no_indices": ((5, 4), np.zeros(0, np.int32), _INTO_ROWS, (0, 4)),
    "windows": ((4, 5), np.array([[0, 2, 1], [1, 2, 0]], np.int32), _INTO_WINDOWS, (2, 3, 3)),
    "window_partly_outside": ((4, 5), np.array([[3], [-1]], np.int32), _INTO_WINDOWS, (2, 1, 3)),
    "batched": (
        (2, 5),
        np.array([[[4], [1]], [[0], [9]], [[4], [2]]], np.int32),
        "inserted_window_dims = [1], input_batching_dims = [0], scatter_indices_batching_dims = "
        "[1], scatter_dims_to_operand_dims = [1], index_vector_dim = 2",
        (3, 2),
    ),
}


def _numbers(fields: str) -> str:
    return f"scatter_dimension_numbers = #stablehlo.scatter<{fields}>"


@generates("scatter", SUMMABLE)
def scatter_add(make: Maker) -> Iterator[Case]:
    for variant, (shape, indices, fields, update_shape) in make.some(_SCATTERS):
        x = make.summands(*shape, terms=8) if make.is_thorough else make.of(np.zeros(shape))
        operands = [x, indices, make.summands(*update_shape, terms=8)]
        yield make.case(variant, operands, [type_of(x)], _numbers(fields), [make.combiner()])


@generates("scatter", ALL)
def scatter_set(make: Maker) -> Iterator[Case]:
    x, indices, updates = make.edges(5, 4), np.array([3, 0, 4], np.int32), make.edges(3, 4)
    body = region([make.scalar] * 2, [], {"%x1": make.scalar})
    yield make.case("set", [x, indices, updates], [type_of(x)], _numbers(_INTO_ROWS), [body])
    if make.is_thorough:
        other = np.arange(20, dtype=DTYPES["i16"]).reshape(5, 4)
        types = [make.scalar, "tensor<i16>"]
        body = region(types * 2, [], {"%x2": types[0], "%x3": types[1]})
        operands = [x, other, indices, updates, -other[:3]]
        results = [type_of(x), type_of(other)]
        yield make.case("two_inputs", operands, results, _numbers(_INTO_ROWS), [body])
