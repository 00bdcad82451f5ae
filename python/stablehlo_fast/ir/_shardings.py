"""Meshes, shardings and sharding rules, as plain values."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True, slots=True, repr=False)
class Axis:
    """A mesh axis `"x"`, or the sub-axis `"x":(pre_size)size`.

    `size` is None only in an attribute that names no mesh, such as `manual_axes`.
    """

    name: str
    size: int | None
    pre_size: int = 1
    is_sub_axis: bool = False

    def __str__(self) -> str:
        return f"{self.name}:({self.pre_size}){self.size}" if self.is_sub_axis else self.name

    def __repr__(self) -> str:
        return f"<Axis {self}>"


@dataclass(frozen=True, slots=True, repr=False)
class Mesh:
    """Named axes from major to minor. `device_ids` is empty if the order is the default one."""

    axes: tuple[Axis, ...]
    device_ids: tuple[int, ...]

    @property
    def shape(self) -> dict[str, int]:
        """The size of each axis."""
        return {axis.name: axis.size or 1 for axis in self.axes}

    @property
    def size(self) -> int:
        """The number of devices."""
        return math.prod(self.shape.values())

    def __repr__(self) -> str:
        parts = [f"{name}={size}" for name, size in self.shape.items()]
        if self.device_ids:
            parts.append(f"device_ids={list(self.device_ids)}")
        return f"<Mesh {', '.join(parts) or 'empty'}>"


@dataclass(frozen=True, slots=True)
class DimSharding:
    """The axes of one dimension, from major to minor. Propagation may add to an open one."""

    axes: tuple[Axis, ...]
    is_open: bool
    priority: int | None


@dataclass(frozen=True, slots=True, repr=False)
class Sharding:
    """The sharding of one tensor. `str` gives its MLIR spelling.

    `mesh_name` is None for an inlined mesh. `reduction` says how the partial values along the
    `unreduced` axes combine.
    """

    mesh: Mesh
    mesh_name: str | None
    dims: tuple[DimSharding, ...]
    replicated: tuple[Axis, ...]
    unreduced: tuple[Axis, ...]
    reduction: Literal["sum", "max", "min"]
    _text: str = field(compare=False)

    @property
    def spec(self) -> tuple[tuple[str, ...], ...]:
        """The axes of each dimension as text: `(("data",), (), ("model:(1)2",))`."""
        return tuple(tuple(map(str, dim.axes)) for dim in self.dims)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Sharding {self._text[1:-1]}>"


@dataclass(frozen=True, slots=True)
class Factor:
    """One factor of a rule. No axis propagates along a blocked one."""

    size: int
    kind: Literal["plain", "reduction", "need_replication", "permutation"]
    is_blocked: bool


@dataclass(frozen=True, slots=True, repr=False)
class Rule:
    """Which dimensions of an op's tensors belong together. `str` gives its MLIR spelling.

    `operands[i][d]` and `results[i][d]` hold the positions in `factors` of the factors of
    dimension `d`, from major to minor.
    """

    factors: tuple[Factor, ...]
    operands: tuple[tuple[tuple[int, ...], ...], ...]
    results: tuple[tuple[tuple[int, ...], ...], ...]
    is_custom: bool
    _text: str = field(compare=False)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Rule {self._text}>"
