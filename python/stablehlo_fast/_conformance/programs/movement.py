"""Ops that make tensors or rearrange their elements."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..case import Case
from ..elements import ALL, NUMBERS, edge_values, literal, type_of
from ..maker import Maker, Operands, generates, ints, sizes


@generates("constant", ALL)
def constant(make: Maker) -> Iterator[Case]:
    values = {"edges": edge_values(make.dtype)}
    if make.is_thorough:
        values |= {"scalar": make.edges(), "empty": make.edges(0, 2), "rank3": make.edges(2, 3, 2)}
    for variant, x in values.items():
        yield make.case(variant, [], [type_of(x)], f"value = {literal(x)}")


@generates("iota dynamic_iota", [name for name in NUMBERS if name != "f8E8M0FNU"])
def iota(make: Maker) -> Iterator[Case]:
    for variant, shape in make.some({"inner": (3, 2), "middle": (2, 70, 3), "empty": (0, 3)}):
        operands = [sizes(*shape)] if make.op == "dynamic_iota" else []
        yield make.case(variant, operands, [make.tensor(*shape)], "iota_dimension = 1 : i64")


@generates("broadcast_in_dim dynamic_broadcast_in_dim", ALL)
def broadcast_in_dim(make: Maker) -> Iterator[Case]:
    variants = {
        "transposing": ((5, 1, 4), (3, 1, 0), (4, 3, 2, 5)),
        "scalar": ((), (), (2, 3)),
        "empty": ((1, 2), (0, 1), (0, 2)),
    }
    for variant, (shape, dims, result) in make.some(variants):
        extra = [sizes(*result)] if make.op.startswith("dynamic") else []
        attributes = f"broadcast_dimensions = {ints(dims)}"
        yield make.case(variant, [make.edges(*shape), *extra], [make.tensor(*result)], attributes)


@generates("reshape dynamic_reshape", ALL)
def reshape(make: Maker) -> Iterator[Case]:
    variants = {"regrouped": ((4, 6), (3, 2, 4)), "empty": ((0, 3), (2, 0)), "ones": ((), (1, 1))}
    for variant, (shape, result) in make.some(variants):
        extra = [sizes(*result)] if make.op.startswith("dynamic") else []
        yield make.case(variant, [make.edges(*shape), *extra], [make.tensor(*result)])


@generates("transpose", ALL)
def transpose(make: Maker) -> Iterator[Case]:
    for variant, shape in make.some({"cycle": (2, 3, 4), "empty": (2, 0, 4)}):
        result = make.tensor(*shape[1:], shape[0])
        yield make.case(variant, [make.edges(*shape)], [result], f"permutation = {ints([1, 2, 0])}")


@generates("reverse", ALL)
def reverse(make: Maker) -> Iterator[Case]:
    variants = {"two": ((2, 3, 4), [2, 0]), "none": ((3,), []), "empty": ((0, 2), [0, 1])}
    for variant, (shape, dims) in make.some(variants):
        x = make.edges(*shape)
        yield make.case(variant, [x], [type_of(x)], f"dimensions = {ints(dims)}")


@generates("concatenate", ALL)
def concatenate(make: Maker) -> Iterator[Case]:
    for variant, widths in make.some({"three": (3, 1, 4), "one": (2,), "empty": (0, 2, 0)}):
        inputs = [make.edges(3, width) for width in widths]
        yield make.case(variant, inputs, [make.tensor(3, sum(widths))], "dimension = 1 : i64")


@generates("slice", ALL)
def static_slice(make: Maker) -> Iterator[Case]:
    variants = {
        "strided": ((1, 0), (5, 7), (1, 3)),
        "long_stride": ((0, 2), (5, 7), (9, 9)),
        "empty": ((5, 1), (5, 4), (1, 1)),
    }
    for variant, (starts, limits, strides) in make.some(variants):
        shape = [len(range(*bounds)) for bounds in zip(starts, limits, strides, strict=True)]
        attributes = (
            f"start_indices = {ints(starts)}, limit_indices = {ints(limits)}, "
            f"strides = {ints(strides)}"
        )
        yield make.case(variant, [make.edges(5, 7)], [make.tensor(*shape)], attributes)


@generates("pad dynamic_pad", ALL)
def pad(make: Maker) -> Iterator[Case]:
    variants = {
        "interior": ((3, 4), (1, 0), (2, 1), (1, 2)),
        "negative": ((3, 4), (-1, 2), (1, -4), (1, 2)),
        "empty_operand": ((0, 2), (1, 0), (2, 0), (3, 0)),
        "empty_result": ((3, 2), (-1, 0), (-2, 0), (0, 0)),
    }
    for variant, (shape, *amounts) in make.some(variants):
        result = make.tensor(
            *(
                low + size + max(size - 1, 0) * interior + high
                for size, low, high, interior in zip(shape, *amounts, strict=True)
            )
        )
        operands: Operands = [make.edges(*shape), make.edges()]
        if make.op == "dynamic_pad":
            yield make.case(variant, operands + [sizes(*amount) for amount in amounts], [result])
        else:
            names = ("edge_padding_low", "edge_padding_high", "interior_padding")
            attributes = ", ".join(f"{n} = {ints(a)}" for n, a in zip(names, amounts, strict=True))
            yield make.case(variant, operands, [result], attributes)


@generates("dynamic_slice dynamic_update_slice", ALL)
def dynamic_slices(make: Maker) -> Iterator[Case]:
    variants = {
        "inside": (np.array([1, 2], np.int32), (3, 4)),
        "clamped": (np.array([-3, 100], np.int32), (3, 4)),
        "extreme_i64": (np.array([2**63 - 1, -(2**63)], np.int64), (3, 4)),
        "extreme_ui64": (np.array([2**64 - 1, 2**63], np.uint64), (3, 4)),
        "ui8": (np.array([255, 1], np.uint8), (3, 4)),
        "empty": (np.array([1, 2], np.int32), (0, 4)),
    }
    for variant, (starts, shape) in make.some(variants):
        x, indices = make.edges(5, 7), [np.array(start) for start in starts]
        if make.op == "dynamic_slice":
            attributes = f"slice_sizes = {ints(shape)}"
            yield make.case(variant, [x, *indices], [make.tensor(*shape)], attributes)
        else:
            yield make.case(variant, [x, make.edges(*shape), *indices], [type_of(x)])


@generates("get_dimension_size", ALL)
def get_dimension_size(make: Maker) -> Iterator[Case]:
    for variant, shape in make.some({"plain": (2, 3), "empty": (2, 0)}):
        yield make.case(variant, [make.edges(*shape)], ["tensor<i32>"], "dimension = 1 : i64")
