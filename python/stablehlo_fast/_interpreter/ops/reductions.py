"""Ops that apply a region to the elements of tensors."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..fault import Fault
from ..numerics import Array
from ..program import Body, Frame, Op
from ..quantization import to_destination_type
from ..registry import kernel

# A sum of at most this many terms is taken in index order, as a plain loop would take it.
SHORT = 16


def promote(op: Op, body: Body, values: Sequence[Array], first_operand: int = 0) -> list[Array]:
    """Consecutive operands of `op`, in the element types of the region's first arguments."""
    sources = op.operand_types[first_operand:]
    return list(map(to_destination_type, values, sources, body.argument_types))


def inputs_and_inits(op: Op, body: Body, operands: Sequence[Array]) -> tuple[list[Array], ...]:
    count = len(operands) // 2
    require_one_shape(operands[:count])
    return promote(op, body, operands[:count]), promote(op, body, operands[count:], count)


def require_one_shape(inputs: Sequence[Array]) -> None:
    if len({x.shape for x in inputs}) > 1:
        raise Fault(f"the inputs differ in shape: {', '.join(str(list(x.shape)) for x in inputs)}")


@kernel("reduce", framed=True, on_storage=True)
def reduce(op: Op, frame: Frame, *operands: Array) -> list[Array]:
    body = op.regions[0]
    inputs, inits = inputs_and_inits(op, body, operands)
    reduced, shape = sorted(op.ints("dimensions")), inputs[0].shape
    kept = [dim for dim in range(len(shape)) if dim not in reduced]
    count, result_shape = math.prod(shape[dim] for dim in reduced), [shape[dim] for dim in kept]
    rows = [x.transpose(reduced + kept).reshape(count, *result_shape) for x in inputs]
    # Joining neighbours keeps the order, and the error grows only with the tree's depth.
    while (count := len(rows[0])) > SHORT:
        even = count - count % 2
        joined = body.map(frame, [x[start:even:2] for start in (0, 1) for x in rows])
        if even < count:
            joined = [np.concatenate([y, x[even:]]) for y, x in zip(joined, rows, strict=True)]
        rows = joined
    results = [np.broadcast_to(init, result_shape) for init in inits]
    for index in range(count):
        results = body.map(frame, results + [x[index, ...] for x in rows])
    return results


@kernel("map", framed=True, on_storage=True)
def map_elements(op: Op, frame: Frame, *inputs: Array) -> list[Array]:
    require_one_shape(inputs)
    return op.regions[0].map(frame, inputs)


@kernel("chlo.scan", framed=True, on_storage=True)
def scan(op: Op, frame: Frame, *operands: Array) -> list[Array]:
    body, dim = op.regions[0], op.attributes["dimension"]
    num_inputs = op.ints("operandSegmentSizes")[0]
    inputs, carries = operands[:num_inputs], list(operands[num_inputs:])
    num_outputs = len(op.results) - len(carries)
    length = inputs[0].shape[dim] if inputs else op.attributes["scan_dim_size"]
    direction = -1 if op.attributes.get("is_reverse") else 1
    steps = []
    for index in range(length)[::direction]:
        results = body.run(frame, [np.asarray(x.take(index, dim)) for x in inputs] + carries)
        steps.append(results[:num_outputs])
        carries = results[num_outputs:]
    if not steps:
        types = op.result_types[:num_outputs]
        return [np.empty([size or 0 for size in t.shape or ()], t.dtype) for t in types] + carries
    return [np.stack(slices, dim) for slices in zip(*steps[::direction], strict=True)] + carries
