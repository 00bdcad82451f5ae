"""The devices of a mesh, and their coordinates along axes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from ...ir import Axis, Mesh
from ..fault import Fault


@lru_cache(maxsize=16)
def _positions(mesh: Mesh) -> dict[int, int]:
    """Each device's place in the row-major order of the mesh."""
    return {device: place for place, device in enumerate(mesh.device_ids or range(mesh.size))}


def _stride_and_size(mesh: Mesh, axis: Axis) -> tuple[int, int]:
    stride = mesh.size
    for name, size in mesh.shape.items():
        if name == axis.name:
            size = axis.size or size
            return stride // (axis.pre_size * size), size
        stride //= size
    raise Fault(f'no axis "{axis.name}" in {mesh}')


def index_along(mesh: Mesh, axes: Sequence[Axis], device: int) -> tuple[int, int]:
    """The index of `device` along `axes`, from major to minor, and how many indices there are."""
    index, count = 0, 1
    for axis in axes:
        stride, size = _stride_and_size(mesh, axis)
        index, count = index * size + _positions(mesh)[device] // stride % size, count * size
    return index, count


@lru_cache(maxsize=64)
def groups_along(mesh: Mesh, axes: tuple[Axis, ...]) -> list[list[int]]:
    """The sets of devices that differ only along `axes`, each in the order of those axes."""
    steps = [_stride_and_size(mesh, axis) for axis in axes]
    groups = defaultdict(list)
    for device, place in _positions(mesh).items():
        origin = place - sum(place // stride % size * stride for stride, size in steps)
        groups[origin].append((index_along(mesh, axes, device)[0], device))
    return [[device for _, device in sorted(group)] for group in groups.values()]
