"""Ops between the processes of four replicas."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..case import Case
from ..elements import ALL, SUMMABLE
from ..maker import Maker, generates, table

_REPLICAS = 4
_GROUPS = {"pairs": [[2, 0], [1, 3]], "everyone": [[0, 1, 2, 3]], "alone": [[0], [1], [2], [3]]}


@generates("all_gather all_to_all collective_broadcast", ALL)
def exchanges(make: Maker) -> Iterator[Case]:
    for variant, groups in make.some(_GROUPS):
        size = len(groups[0])
        result, others = {
            "all_gather": ((2, 4 * size), ", all_gather_dim = 1 : i64"),
            "all_to_all": (
                (2 * size, 4 // size),
                ", split_dimension = 1 : i64, concat_dimension = 0 : i64, "
                f"split_count = {size} : i64",
            ),
            "collective_broadcast": ((2, 4), ""),
        }[make.op]
        attributes = f"replica_groups = {table(groups)}{others}"
        operands, results = [make.edges(_REPLICAS, 2, 4)], [make.tensor(*result)]
        yield make.case(variant, operands, results, attributes, replicas=_REPLICAS)


@generates("all_reduce reduce_scatter", SUMMABLE)
def reductions(make: Maker) -> Iterator[Case]:
    for variant, groups in make.some(_GROUPS):
        attributes, width = f"replica_groups = {table(groups)}", 4
        if make.op == "reduce_scatter":
            attributes, width = f"{attributes}, scatter_dimension = 1 : i64", 4 // len(groups[0])
        operands, results = [make.summands(_REPLICAS, 2, 4, terms=4)], [make.tensor(2, width)]
        yield make.case(
            variant, operands, results, attributes, [make.combiner()], replicas=_REPLICAS
        )


@generates("collective_reduce", ("i32", "f32"))
def collective_reduce(make: Maker) -> Iterator[Case]:
    """Only a root is given a result, so the others return their operand."""
    type = make.tensor(3)
    lines = [
        f'%0 = "stablehlo.collective_reduce"(%a0) ({make.combiner()})'
        f" {{replica_groups = {table(_GROUPS['pairs'])}}} : ({type}) -> {type}",
        f"%1 = stablehlo.select %a1, %0, %a0 : tensor<i1>, {type}",
    ]
    arguments = [make.summands(_REPLICAS, 3, terms=2), np.array([False, True, True, False])]
    yield make.program("pairs", arguments, lines, [("%1", type)], replicas=_REPLICAS)


_RING = [[0, 1], [1, 2], [2, 3], [3, 0]]


@generates("collective_permute", ALL)
def collective_permute(make: Maker) -> Iterator[Case]:
    for variant, pairs in make.some({"ring": _RING, "gaps": [[0, 2], [3, 3]]}):
        attributes = f"source_target_pairs = {table(pairs)}"
        operands, results = [make.edges(_REPLICAS, 6)], [make.tensor(6)]
        yield make.case(variant, operands, results, attributes, replicas=_REPLICAS)


@generates("send recv", ("i32", "f32"))
def send_and_receive(make: Maker) -> Iterator[Case]:
    type, token = make.tensor(6), "!stablehlo.token"
    pairs = _RING if make.op == "send" else [pair[::-1] for pair in _RING]
    attributes = (
        "{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, "
        f"source_target_pairs = {table(pairs)}}}"
    )
    lines = [
        f"%0 = stablehlo.after_all : {token}",
        f'%1 = "stablehlo.send"(%a0, %0) {attributes} : ({type}, {token}) -> {token}',
        f'%2:2 = "stablehlo.recv"(%1) {attributes} : ({token}) -> ({type}, {token})',
    ]
    arguments = [make.edges(_REPLICAS, 6)]
    yield make.program("ring", arguments, lines, [("%2#0", type)], replicas=_REPLICAS)


@generates("replica_id partition_id", ("ui32",))
def process_ids(make: Maker) -> Iterator[Case]:
    yield make.case("grid", [], [make.scalar], replicas=_REPLICAS)
