"""Ops that apply a region to elements. No result depends on the order of a reduction."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..._interpreter.numerics import Array, integer_range, is_integer, native, precise
from ..case import Case
from ..elements import ALL, COMPLEX, DTYPES, SUMMABLE, edge_values, tensor_type, type_of
from ..maker import Constant, Maker, Operands, generates, ints, region, table

_ORDERED = [name for name in ALL if name not in COMPLEX]


def _lowest(make: Maker) -> Constant:
    if is_integer(make.dtype):
        return Constant(make.of(integer_range(make.dtype)[0]))
    return Constant(make.of(np.nanmin(precise(edge_values(make.dtype)))))


def _without_nan(make: Maker, *shape: int) -> Array:
    x = make.edges(*shape)
    return np.where(native(x) == native(x), x, make.of(1))


@generates("reduce", SUMMABLE)
def reduce_sum(make: Maker) -> Iterator[Case]:
    variants = {
        "sum": ((2, 3, 4), [2, 0], (3,)),
        "long": ((3, 101), [1], (3,)),
        "everything": ((5, 7), [0, 1], ()),
        "nothing": ((2, 3), [], (2, 3)),
        "empty_rows": ((3, 0), [1], (3,)),
        "no_rows": ((0, 3), [1], (0,)),
    }
    for variant, (shape, dims, result) in make.some(variants):
        operands: Operands = [make.summands(*shape, terms=8), Constant(make.of(0))]
        attributes = f"dimensions = {ints(dims)}"
        yield make.case(variant, operands, [make.tensor(*result)], attributes, [make.combiner()])


@generates("reduce", _ORDERED)
def reduce_maximum(make: Maker) -> Iterator[Case]:
    operands: Operands = [make.edges(12, 3), _lowest(make)]
    attributes = f"dimensions = {ints([1])}"
    yield make.case("maximum", operands, [make.tensor(12)], attributes, [make.combiner("maximum")])
    if not make.is_thorough:
        return
    scalar, index = make.scalar, "tensor<i64>"
    lines = [
        f"%more = stablehlo.compare GT, %x0, %x2 : ({scalar}, {scalar}) -> tensor<i1>",
        f"%value = stablehlo.select %more, %x0, %x2 : tensor<i1>, {scalar}",
        f"%index = stablehlo.select %more, %x1, %x3 : tensor<i1>, {index}",
    ]
    body = region([scalar, index] * 2, lines, {"%value": scalar, "%index": index})
    values = make.of(make.random.permutation(120).reshape(3, 40))
    operands = [
        values,
        np.indices((3, 40), np.int64)[1],
        _lowest(make),
        Constant(np.array(-1, np.int64)),
    ]
    yield make.case("argmax", operands, [make.tensor(3), "tensor<3xi64>"], attributes, [body])
    wide = DTYPES[make.type.replace("32", "64")]
    operands = [make.summands(3, 4, terms=4), Constant(make.of(0))]
    body = make.combiner("add", wide)
    yield make.case("promoted", operands, [tensor_type((3,), wide)], attributes, [body])


@generates("reduce_window", SUMMABLE)
def reduce_window(make: Maker) -> Iterator[Case]:
    # The window, the other attributes, and the result's shape; the input's is 4x5.
    variants = {
        "strided": ((2, 3), f"window_strides = {ints([2, 1])}", (2, 3)),
        "padded": ((2, 2), f"padding = {table([[1, 0], [2, 1]])}", (4, 7)),
        "cropped": ((2, 2), f"padding = {table([[-1, 0], [1, -2]])}", (2, 3)),
        "dilated": (
            (2, 2),
            f"base_dilations = {ints([2, 1])}, window_dilations = {ints([3, 2])}",
            (4, 3),
        ),
        "too_large": ((5, 1), f"window_strides = {ints([1, 1])}", (0, 5)),
    }
    for variant, (window, others, result) in make.some(variants):
        operands: Operands = [make.summands(4, 5, terms=6), Constant(make.of(0))]
        attributes = f"window_dimensions = {ints(window)}, {others}"
        yield make.case(variant, operands, [make.tensor(*result)], attributes, [make.combiner()])


@generates("select_and_scatter", [name for name in SUMMABLE if name not in COMPLEX])
def select_and_scatter(make: Maker) -> Iterator[Case]:
    variants = {
        "overlapping": ((1, 2), [[0, 0], [0, 0]], (3, 2)),
        "padded": ((2, 2), [[1, 1], [0, 1]], (3, 2)),
    }
    for variant, (strides, padding, shape) in make.some(variants):
        operands: Operands = [
            _without_nan(make, 4, 5),
            make.summands(*shape, terms=4),
            Constant(make.of(0)),
        ]
        attributes = (
            f"window_dimensions = {ints([2, 3])}, window_strides = {ints(strides)}, "
            f"padding = {table(padding)}"
        )
        regions = [make.comparator("GE"), make.combiner()]
        yield make.case(variant, operands, [make.tensor(4, 5)], attributes, regions)


@generates("sort", _ORDERED)
def sort(make: Maker) -> Iterator[Case]:
    variants = {
        "stable": ((2, 37), 1, "LT"),
        "descending": ((9, 3), 0, "GT"),
        "negative_dimension": ((2, 5, 3), -2, "LT"),
        "empty": ((2, 0), 1, "LT"),
    }
    for variant, (shape, dim, direction) in make.some(variants):
        keys = _without_nan(make, *shape)
        payload = np.arange(keys.size, dtype=np.int32).reshape(shape)
        attributes = f"dimension = {dim} : i64, is_stable = true"
        body = make.comparator(direction, ["tensor<i32>"])
        results = [type_of(keys), type_of(payload)]
        yield make.case(variant, [keys, payload], results, attributes, [body])
    if make.kind == "float":
        body = make.comparator("LT", order="TOTALORDER")
        attributes = "dimension = 0 : i64, is_stable = false"
        yield make.case("total_order", [make.edges(30)], [make.tensor(30)], attributes, [body])


@generates("map", ALL)
def map_elements(make: Maker) -> Iterator[Case]:
    line = f"%y = stablehlo.select %x0, %x1, %x2 : tensor<i1>, {make.scalar}"
    body = region(["tensor<i1>", make.scalar, make.scalar], [line], {"%y": make.scalar})
    for variant, shape in make.some({"select": (4, 6), "empty": (0, 2)}):
        operands = [make.random.rand(*shape) < 0.5, make.edges(*shape), make.edges(*shape)]
        attributes = f"dimensions = {ints([0, 1])}"
        yield make.case(variant, operands, [make.tensor(*shape)], attributes, [body])
