"""Calls, control flow, tuples, tokens and the host's queues."""

from __future__ import annotations

from typing import Any

from ..fault import Fault
from ..numerics import Array
from ..program import Frame, Op
from ..registry import kernel
from ..values import admit, release


@kernel("optimization_barrier", "tensor.cast", "mhlo.copy", elementwise=True, on_storage=True)
def identity(op: Op, *operands: Any) -> list[Any]:
    return list(operands)


@kernel("func.call", "composite", framed=True, on_storage=True)
def call(op: Op, frame: Frame, *arguments: Any) -> list[Any]:
    callee = op.attributes["callee" if op.name == "func.call" else "decomposition"]
    return op.program.call(callee, frame, arguments)


@kernel("if", framed=True, on_storage=True)
def branch(op: Op, frame: Frame, condition: Array) -> list[Any]:
    return op.regions[0 if condition else 1].run(frame, ())


@kernel("case", framed=True, on_storage=True)
def switch(op: Op, frame: Frame, index: Array) -> list[Any]:
    return op.regions[int(index) if 0 <= int(index) < len(op.regions) else -1].run(frame, ())


@kernel("while", framed=True, on_storage=True)
def loop(op: Op, frame: Frame, *operands: Any) -> list[Any]:
    condition, body = op.regions
    state = list(operands)
    while condition.run(frame, state)[0]:
        state = body.run(frame, state)
    return state


@kernel("tuple", on_storage=True)
def make_tuple(op: Op, *members: Any) -> tuple[Any, ...]:
    return members


@kernel("get_tuple_element", on_storage=True)
def get_tuple_element(op: Op, members: tuple[Any, ...]) -> Any:
    return members[op.attributes["index"]]


@kernel("async_start", framed=True, on_storage=True)
def async_start(op: Op, frame: Frame, *operands: Any) -> tuple[Any, ...]:
    body = op.regions[0]
    return tuple(body.run(frame, operands if body.arguments else ()))


@kernel("async_done", on_storage=True)
def async_done(op: Op, future: tuple[Any, ...]) -> list[Any]:
    return list(future)


@kernel("after_all", "create_token")
def token(op: Op, *tokens: None) -> None:
    return None


@kernel("infeed", framed=True, on_storage=True)
def infeed(op: Op, frame: Frame, token: None) -> list[Any]:
    results = []
    for type in op.result_types[:-1]:
        try:
            item = next(frame.process.host.infeed)
        except StopIteration:
            raise Fault(f"the infeed queue is empty, but a {type} is needed") from None
        results.append(admit(item, type, "the next item of the infeed queue"))
    return [*results, token]


@kernel("outfeed", framed=True, on_storage=True)
def outfeed(op: Op, frame: Frame, *operands: Any) -> None:
    frame.process.host.outfeed.extend(map(release, operands[:-1]))
