"""Ops with many attributes, drawn at random, agree with jaxlib's own interpreter."""

import random

import numpy as np
import pytest

import stablehlo_fast as sf
from stablehlo_fast._conformance.elements import literal, type_of
from stablehlo_fast._conformance.maker import Maker, ints, region, table

SCALAR = "tensor<i64>"
ADD = Maker("", "i64").combiner()
# Neither commutative nor associative, so the order of updates shows.
SUBTRACT_FROM_UPDATE = region(
    [SCALAR] * 2, [f"%y = stablehlo.subtract %x1, %x0 : {SCALAR}"], {"%y": SCALAR}
)
ZERO = np.array(0, np.int64)


class Draw(random.Random):
    def ints(self, count, low, high):
        return [self.randint(low, high) for _ in range(count)]

    def array(self, shape, low=-9, high=9):
        return np.array(self.ints(int(np.prod(shape)), low, high), np.int64).reshape(shape)

    def order(self, count):
        return self.sample(range(count), count)

    def padding(self, rank):
        return table([self.ints(2, -1, 2) for _ in range(rank)])


def indexing(draw):
    """What gather and scatter share: the operands, the window, and the dimension numbers."""
    shape = draw.ints(draw.randint(1, 4), 1, 4)
    roles = [draw.choice(["window", "window", "dropped", "batch"]) for _ in shape]
    window, dropped, batch = (
        [d for d, r in enumerate(roles) if r == role] for role in ("window", "dropped", "batch")
    )
    index_map = draw.sample(window + dropped, draw.randint(0, len(window + dropped)))
    outer = draw.ints(len(batch) + draw.randint(0, 2), 1, 3)
    partners = draw.sample(range(len(outer)), len(batch))
    for dim, partner in zip(batch, partners, strict=True):
        outer[partner] = shape[dim]
    vector_dim = draw.randint(0, len(outer))
    is_implicit = len(index_map) == 1 and vector_dim == len(outer) and draw.random() < 0.5
    indices = draw.array(
        outer[:vector_dim] + [len(index_map)] * (not is_implicit) + outer[vector_dim:], -1, 4
    )
    sizes = [draw.randint(1, size) if dim in window else 1 for dim, size in enumerate(shape)]
    window_dims = sorted(draw.sample(range(len(outer) + len(window)), len(window)))
    for position, dim in zip(window_dims, window, strict=True):
        outer.insert(position, sizes[dim])
    partners = [partner + (partner >= vector_dim) for partner in partners]
    numbers = (window_dims, dropped, batch, partners, index_map, vector_dim)
    return draw.array(shape), indices, sizes, outer, numbers


def gather(draw):
    x, indices, sizes, result, numbers = indexing(draw)
    fields = "offset_dims = {}, collapsed_slice_dims = {}, operand_batching_dims = {}, start_indices_batching_dims = {}, start_index_map = {}, index_vector_dim = {}"
    return (
        [x, indices],
        f"{{dimension_numbers = #stablehlo.gather<{fields.format(*numbers)}>, slice_sizes = {ints(sizes)}}}",
        len(result),
    )


def scatter(draw):
    x, indices, _, updates, numbers = indexing(draw)
    fields = "update_window_dims = {}, inserted_window_dims = {}, input_batching_dims = {}, scatter_indices_batching_dims = {}, scatter_dims_to_operand_dims = {}, index_vector_dim = {}"
    rest = f"({SUBTRACT_FROM_UPDATE}) {{scatter_dimension_numbers = #stablehlo.scatter<{fields.format(*numbers)}>}}"
    return [x, indices, draw.array(updates)], rest, x.ndim


def reduce_window(draw):
    rank = draw.randint(1, 3)
    names = ("window_dimensions", "window_strides", "base_dilations", "window_dilations")
    attributes = ", ".join(f"{name} = {ints(draw.ints(rank, 1, 2))}" for name in names)
    return (
        [draw.array(draw.ints(rank, 3, 5)), ZERO],
        f"({ADD}) {{{attributes}, padding = {draw.padding(rank)}}}",
        rank,
    )


def select_and_scatter(draw):
    shape, window, strides = draw.ints(2, 3, 6), draw.ints(2, 2, 3), draw.ints(2, 1, 3)
    padding = [draw.ints(2, 0, 1) for _ in shape]
    source = (np.sum(padding, 1) + shape - window) // strides + 1
    select = Maker("", "i64").comparator(draw.choice(["GE", "GT", "LE"]))
    attributes = f"window_dimensions = {ints(window)}, window_strides = {ints(strides)}, padding = {table(padding)}"
    return (
        [draw.array(shape, 0, 3), draw.array(source), ZERO],
        f"({select}, {ADD}) {{{attributes}}}",
        2,
    )


def convolution(draw):
    spatial = draw.randint(1, 2)
    feature_groups, batch_groups = draw.choice([(1, 1), (2, 1), (3, 1), (1, 2)])
    batch, inputs, outputs = draw.ints(3, 1, 2)
    digits = [str(dim) for dim in range(spatial)]
    lhs = dict(
        zip(
            ["b", "f", *digits],
            [batch * batch_groups, inputs * feature_groups, *draw.ints(spatial, 3, 5)],
            strict=True,
        )
    )
    rhs = dict(
        zip(
            ["i", "o", *digits],
            [inputs, outputs * feature_groups * batch_groups, *draw.ints(spatial, 1, 2)],
            strict=True,
        )
    )
    layouts = [draw.sample(list(side), len(side)) for side in (lhs, rhs, lhs)]
    names = ("window_strides", "lhs_dilation", "rhs_dilation")
    attributes = [
        "dimension_numbers = #stablehlo.conv<[{}]x[{}]->[{}]>".format(*map(", ".join, layouts)),
        *(f"{name} = {ints(draw.ints(spatial, 1, 2))}" for name in names),
        f"window_reversal = array<i1: {', '.join(draw.choices(['true', 'false'], k=spatial))}>",
        f"padding = {draw.padding(spatial)}",
        f"feature_group_count = {feature_groups} : i64, batch_group_count = {batch_groups} : i64",
    ]
    operands = [
        draw.array([side[name] for name in layout])
        for side, layout in zip((lhs, rhs), layouts, strict=False)
    ]
    return operands, f"{{{', '.join(attributes)}}}", spatial + 2


def dot_general(draw):
    batch, contracting = (draw.ints(draw.randint(0, 2), 1, 3) for _ in range(2))
    operands, fields = [], []
    for side in ("lhs", "rhs"):
        sizes = batch + contracting + draw.ints(draw.randint(0, 2), 1, 3)
        places = draw.order(len(sizes))
        operands.append(draw.array([sizes[places.index(dim)] for dim in range(len(sizes))]))
        fields.append(f"{side}_batching_dimensions = {places[: len(batch)]}")
        fields.append(
            f"{side}_contracting_dimensions = {places[len(batch) : len(batch + contracting)]}"
        )
    rank = sum(x.ndim for x in operands) - len(batch) - 2 * len(contracting)
    return operands, f"{{dot_dimension_numbers = #stablehlo.dot<{', '.join(fields)}>}}", rank


def program(name, operands, rest, result):
    constants = "".join(f"%{n} = stablehlo.constant {literal(x)}\n" for n, x in enumerate(operands))
    names, types = (
        ", ".join(f"%{n}" for n in range(len(operands))),
        ", ".join(map(type_of, operands)),
    )
    op = f'%r = "stablehlo.{name}"({names}) {rest} : ({types}) -> {result}'
    return f"func.func @main() -> {result} {{\n{constants}{op}\nreturn %r : {result}\n}}"


@pytest.mark.parametrize(
    "op", [gather, scatter, reduce_window, select_and_scatter, convolution, dot_general]
)
def test_agrees_with_eval_module(jax, op):
    from jax.interpreters import mlir
    from jaxlib.mlir import ir
    from jaxlib.mlir.dialects import stablehlo

    with mlir.make_ir_context():
        for seed in range(60):
            operands, rest, rank = op(Draw(seed))
            text = program(op.__name__, operands, rest, f"tensor<{'?x' * rank}i64>")
            (ours,) = sf.interpret(sf.parse(text))
            # jaxlib's verifier judges the shape, and its interpreter the elements.
            module = ir.Module.parse(program(op.__name__, operands, rest, type_of(ours)))
            if ours.size:
                theirs = np.array(stablehlo.eval_module(module, [])[0])
                np.testing.assert_array_equal(ours, theirs, err_msg=text)
