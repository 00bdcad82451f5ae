"""The core's record of how axes moved."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from .. import _core

_FUNCTION_RESULT, _GROUP = 1, 3  # Values of the native StepKind.
_STEP, _GAIN = struct.Struct("7I"), struct.Struct("3I")


class AxisRef(NamedTuple):
    """A mesh axis or a part of one. A whole axis has size 0."""

    name: str
    pre_size: int
    size: int

    @property
    def suffix(self) -> str:
        return f":({self.pre_size}){self.size}" if self.size else ""

    @property
    def order(self) -> tuple[bytes, int, float]:
        return self.name.encode(errors="surrogateescape"), self.pre_size, self.size or float("inf")

    def contains(self, other: AxisRef) -> bool:
        if self.name != other.name or not self.size:
            return self.name == other.name
        end, other_end = self.pre_size * self.size, other.pre_size * other.size
        return bool(other.size) and self.pre_size <= other.pre_size and end >= other_end


class Moves:
    """The axes that one step moved, each with its source and target among the step's tensors.

    A model has few distinct ones, and the steps that are alike share one object.
    """

    __slots__ = ("gains", "is_function_result", "num_operands")

    def __init__(
        self, gains: list[tuple[AxisRef, int, int]], num_operands: int, is_function_result: bool
    ) -> None:
        self.gains = gains
        self.num_operands = num_operands
        self.is_function_result = is_function_result


class Trace:
    """The steps that Shardy counts, each as its op, its moves and its start in `tensors`."""

    def __init__(self, recorded: _core.Trace, module: _core.Module) -> None:
        steps, tensors, gains, axes = _core.read_trace(recorded, module)
        self.tensors: list[int] = memoryview(tensors).cast("I").tolist()
        self.steps = list(_read_steps(steps, gains, [AxisRef(*axis) for axis in axes]))


def _read_steps(
    steps: bytes, gains: bytes, axes: list[AxisRef]
) -> Iterator[tuple[int, Moves, int]]:
    known: dict[tuple[int, int, bytes], Moves] = {}
    for kind, op, num_operands, first_tensor, _, first, count in _STEP.iter_unpack(steps):
        if kind == _GROUP:
            continue
        packed = gains[first * _GAIN.size : (first + count) * _GAIN.size]
        key = kind, num_operands, packed
        moves = known.get(key)
        if moves is None:
            moved = [(axes[axis], *ends) for axis, *ends in _GAIN.iter_unpack(packed)]
            moves = known[key] = Moves(moved, num_operands, kind == _FUNCTION_RESULT)
        yield op, moves, first_tensor
