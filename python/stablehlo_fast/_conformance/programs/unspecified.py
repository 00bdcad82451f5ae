"""The ops of the dialect that the specification does not describe, most of them deprecated."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..case import Case
from ..maker import Maker, generates, ints, sizes, table

_TYPES = ("i32", "f32")


@generates("broadcast", _TYPES)
def broadcast(make: Maker) -> Iterator[Case]:
    attributes = f"broadcast_sizes = {ints([2, 4])}"
    yield make.case("leading", [make.edges(3)], [make.tensor(2, 4, 3)], attributes)


@generates("dot einsum unary_einsum", _TYPES)
def products(make: Maker) -> Iterator[Case]:
    a, b = (make.of(make.random.randint(1, 9, shape)) for shape in ((2, 3), (3, 4)))
    if make.op == "dot":
        yield make.case("matrices", [a, b], [make.tensor(2, 4)])
    elif make.op == "einsum":
        yield make.case("matrices", [a, b], [make.tensor(4, 2)], 'einsum_config = "ab,bc->ca"')
    else:
        yield make.case("sum", [a], [make.tensor(3)], 'einsum_config = "ab->b"')


@generates("cross-replica-sum", _TYPES)
def cross_replica_sum(make: Maker) -> Iterator[Case]:
    x, attributes = make.summands(4, 3, terms=2), f"replica_groups = {table([[0, 2], [1, 3]])}"
    yield make.case("pairs", [x], [make.tensor(3)], attributes, replicas=4)


@generates("torch_index_select", _TYPES)
def torch_index_select(make: Maker) -> Iterator[Case]:
    operands = [make.edges(2, 3, 5), np.array([[4, 0], [1, 1]], np.int32)]
    attributes = "dim = 2 : i64, batch_dims = 1 : i64"
    yield make.case("batched", operands, [make.tensor(2, 3, 2)], attributes)


@generates("real_dynamic_slice", _TYPES)
def real_dynamic_slice(make: Maker) -> Iterator[Case]:
    bounds = [sizes(1, 0), sizes(4, 7), sizes(1, 3)]
    yield make.case("strided", [make.edges(5, 7), *bounds], [make.tensor(3, 3)])


@generates("set_dimension_size", _TYPES)
def set_dimension_size(make: Maker) -> Iterator[Case]:
    bounded = f"tensor<?x{make.type}, #stablehlo.bounds<6>>"
    signature = f"({make.tensor(6)}, tensor<i32>) -> {bounded}"
    lines = [
        f"%0 = stablehlo.set_dimension_size %a0, %a1, dim = 0 : {signature}",
        f"%1 = stablehlo.get_dimension_size %0, dim = 0 : ({bounded}) -> tensor<i32>",
    ]
    arguments = [make.edges(6), np.array(4, np.int32)]
    yield make.program("shorter", arguments, lines, [("%1", "tensor<i32>")])
