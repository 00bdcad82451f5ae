"""Control flow, tuples, tokens, the host's queues, buffers and random numbers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..case import Case
from ..elements import ALL, WIDE_FLOATS, literal, type_of
from ..maker import Maker, function, generates, region

_TOKEN = "!stablehlo.token"
_COMMON = ("i1", "i32", "bf16", "f32", "c64")


@generates("if case", ALL)
def branches(make: Maker) -> Iterator[Case]:
    type = make.tensor(6)
    if make.op == "if":
        count, selectors = 2, {"false": np.array(False), "true": np.array(True)}
    else:
        indices = {"second": 1, "first": 0, "negative": -1, "beyond": 3, "lowest": -(2**31)}
        count, selectors = 3, {name: np.array(index, np.int32) for name, index in indices.items()}
    regions = ", ".join(region([], [], {f"%a{n + 1}": type}) for n in range(count))
    for variant, selector in make.some(selectors):
        line = f'%0 = "stablehlo.{make.op}"(%a0) ({regions}) : ({type_of(selector)}) -> {type}'
        arguments = [selector, *(make.edges(6) for _ in range(count))]
        yield make.program(variant, arguments, [line], [("%0", type)])


@generates("while", ALL)
def loop(make: Maker) -> Iterator[Case]:
    """Swaps two tensors, and reverses one, a number of times."""
    types = ["tensor<i32>", make.tensor(6), make.tensor(6)]
    test = [
        "%zero = stablehlo.constant dense<0> : tensor<i32>",
        "%more = stablehlo.compare GT, %x0, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>",
    ]
    step = [
        "%one = stablehlo.constant dense<1> : tensor<i32>",
        "%left = stablehlo.subtract %x0, %one : tensor<i32>",
        f"%y = stablehlo.reverse %x1, dims = [0] : {types[1]}",
    ]
    regions = [
        region(types, test, {"%more": "tensor<i1>"}),
        region(types, step, dict(zip(("%left", "%x2", "%y"), types, strict=True))),
    ]
    for variant, trips in make.some({"three_trips": 3, "no_trips": 0}):
        operands = [np.array(trips, np.int32), make.edges(6), make.edges(6)]
        yield make.case(variant, operands, types, regions=regions)


@generates("optimization_barrier", ALL)
def barrier(make: Maker) -> Iterator[Case]:
    yield make.case("two", [make.edges(24), make.edges()], [make.tensor(24), make.scalar])


@generates("tuple get_tuple_element", _COMMON)
def tuples(make: Maker) -> Iterator[Case]:
    first, second = make.tensor(3), make.tensor(2, 2)
    inner = f"tuple<{first}, {second}>"
    outer, index = f"tuple<{second}, {inner}>", int(make.op == "tuple")
    chosen = (first, second)[index]
    lines = [
        f"%0 = stablehlo.tuple %a0, %a1 : {inner}",
        f"%1 = stablehlo.tuple %a1, %0 : {outer}",
        f"%2 = stablehlo.get_tuple_element %1[1] : ({outer}) -> {inner}",
        f"%3 = stablehlo.get_tuple_element %2[{index}] : ({inner}) -> {chosen}",
    ]
    yield make.program("nested", [make.edges(3), make.edges(2, 2)], lines, [("%3", chosen)])


@generates("composite", _COMMON)
def composite(make: Maker) -> Iterator[Case]:
    type = make.tensor(6)
    line = f"%0 = stablehlo.reverse %a0, dims = [0] : {type}"
    decomposition = function("private @backwards", [type], [line], [("%0", type)])
    attributes = 'name = "conformance.backwards", decomposition = @backwards, version = 1 : i32'
    case = make.case("decomposed", [make.edges(6)], [type], attributes)
    yield replace(case, functions=f"{case.functions}\n{decomposition}")


@generates("custom_call", ("f32",))
def buffers(make: Maker) -> Iterator[Case]:
    """The only targets that the specification names are those for buffers."""
    tensor, buffer = make.tensor(6), "memref<6xf32>"
    lines = [
        f"%0 = stablehlo.custom_call @Pin(%a0) : ({tensor}) -> {buffer}",
        f"%1 = stablehlo.custom_call @Unpin(%0) : ({buffer}) -> {tensor}",
    ]
    yield make.program("pin_and_unpin", [make.edges(6)], lines, [("%1", tensor)])


@generates("after_all create_token", ("f32",))
def after_all(make: Maker) -> Iterator[Case]:
    type = make.tensor(6)
    lines = [
        f"%0 = stablehlo.{make.op} : {_TOKEN}",
        f"%1 = stablehlo.after_all %0, %0 : {_TOKEN}",
        f"%2:2 = stablehlo.optimization_barrier %a0, %1 : {type}, {_TOKEN}",
    ]
    yield make.program("joined", [make.edges(6)], lines, [("%2#0", type)])


@generates("infeed outfeed", _COMMON)
def queues(make: Maker) -> Iterator[Case]:
    type, x = make.tensor(2, 3), make.edges(2, 3)
    start = f"%0 = stablehlo.after_all : {_TOKEN}"
    if make.op == "infeed":
        line = f'%1:2 = "stablehlo.infeed"(%0) : ({_TOKEN}) -> ({type}, {_TOKEN})'
        yield replace(make.program("one", [], [start, line], [("%1#0", type)]), infeed=[x])
    else:
        line = f'%1 = "stablehlo.outfeed"(%a0, %0) : ({type}, {_TOKEN}) -> {_TOKEN}'
        yield make.program("one", [x], [start, line], [("%a0", type)])


@generates("async_start async_done", _COMMON)
def asynchronous(make: Maker) -> Iterator[Case]:
    whole, part = make.tensor(6), make.tensor(3)
    bounds = "1:4" if make.op == "async_start" else "0:6:2"
    body = region(
        [whole], [f"%y = stablehlo.slice %x0 [{bounds}] : ({whole}) -> {part}"], {"%y": part}
    )
    future = f"!stablehlo.future<{part}>"
    lines = [
        f'%0 = "stablehlo.async_start"(%a0) ({body}) : ({whole}) -> {future}',
        f'%1 = "stablehlo.async_done"(%0) : ({future}) -> {part}',
    ]
    yield make.program("slice", [make.edges(6)], lines, [("%1", part)])


def _compare(name: str, direction: str, a: str, b: str, type: str) -> str:
    return f"{name} = stablehlo.compare {direction}, {a}, {b} : ({type}, {type}) -> tensor<64xi1>"


@generates("rng", ("i8", "i32", "i64", "ui32", *WIDE_FLOATS))
def rng(make: Maker) -> Iterator[Case]:
    """The numbers are the implementation's, so the program returns whether they are in range."""
    type, scalar = make.tensor(64), make.scalar
    lines = [
        "%shape = stablehlo.constant dense<64> : tensor<1xi64>",
        "%0 = stablehlo.rng %a0, %a1, %shape, distribution = UNIFORM"
        f" : ({scalar}, {scalar}, tensor<1xi64>) -> {type}",
        *(
            f"%b{n} = stablehlo.broadcast_in_dim %a{n}, dims = [] : ({scalar}) -> {type}"
            for n in (0, 1)
        ),
        _compare("%1", "GE", "%0", "%b0", type),
        _compare("%2", "LT", "%0", "%b1", type),
    ]
    returned = [("%1", "tensor<64xi1>"), ("%2", "tensor<64xi1>")]
    yield make.program("in_range", [make.of(2), make.of(7)], lines, returned)


@generates("rng_bit_generator", ("ui8", "ui16", "ui32", "ui64"))
def rng_bit_generator(make: Maker) -> Iterator[Case]:
    """The bits are the implementation's, but equal states must give equal ones."""
    type = make.tensor(64)
    for algorithm, size in (("THREE_FRY", 2), ("PHILOX", 3)):
        state = np.arange(1, size + 1, dtype=np.uint64)
        rest = f"algorithm = {algorithm} : ({type_of(state)}) -> ({type_of(state)}, {type})"
        lines = [
            f"%s0 = stablehlo.constant {literal(state)}",
            *(
                f"%{n}:2 = stablehlo.rng_bit_generator {source}, {rest}"
                for n, source in enumerate(("%s0", "%a0"))
            ),
            _compare("%2", "EQ", "%0#1", "%1#1", type),
        ]
        yield make.program(algorithm.lower(), [state], lines, [("%2", "tensor<64xi1>")])
