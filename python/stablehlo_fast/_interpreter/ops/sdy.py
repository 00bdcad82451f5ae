"""Shardy's ops.

Outside a manual computation a value is the whole tensor, however it is laid out over devices. So
constraints, reshards and Shardy's own collectives change nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...ir import Axis, Mesh, Sharding
from ..fault import Fault
from ..grid import Grid, Process
from ..numerics import Array, convert, native
from ..program import Frame, Op
from ..registry import kernel
from .arithmetic import maximum, minimum
from .control import identity
from .meshes import groups_along, index_along

_COMBINE: dict[str, Any] = {"sum": np.add, "max": maximum, "min": minimum}
_IDENTITIES = (
    *("sharding_constraint", "reshard", "propagation_barrier", "data_flow_edge"),
    *("func_data_flow_edge", "all_gather", "all_reduce", "all_slice", "all_to_all"),
    *("collective_permute", "reduce_scatter", "replicated_to_unreduced", "sharded_to_unreduced"),
)
kernel(*(f"sdy.{name}" for name in _IDENTITIES), elementwise=True, on_storage=True)(identity)


@kernel("sdy.sharding_group", elementwise=True, on_storage=True)
def sharding_group(op: Op, x: Array) -> list[Any]:
    return []


@kernel("sdy.named_computation", framed=True, on_storage=True)
def named_computation(op: Op, frame: Frame, *operands: Any) -> list[Any]:
    return op.regions[0].run(frame, operands)


@kernel("sdy.manual_computation", framed=True, on_storage=True)
def manual_computation(op: Op, frame: Frame, *operands: Any) -> list[Any]:
    """Runs the body once for each device, which holds a block along the manual axes only."""
    body, axes = op.regions[0], tuple(op.attributes.get("manual_axes", ()))
    ins = [argument.sharding for argument in op.view.regions[0][0].arguments]
    outs = [result.sharding for result in op.view.results]
    mesh = next((s.mesh for s in ins + outs if s is not None and s.mesh.axes), None)
    if mesh is None or not axes:
        return body.run(frame, operands)
    layout = _Layout(mesh, axes)

    def run(process: Process) -> list[Any]:
        process.is_mesh_device = True
        blocks = [layout.take(x, s, process.id) for x, s in zip(operands, ins, strict=True)]
        return body.run(Frame({}, process), blocks)

    def join(group: Sequence[int], results: Sequence[list[Any]]) -> list[Any]:
        by_result = zip(outs, zip(*results, strict=True), strict=True)
        return [layout.join(blocks, sharding, group) for sharding, blocks in by_result]

    process = frame.process
    if not process.is_mesh_device:
        results = Grid(1, mesh.size, process.host).run(run)
        group = groups_along(mesh, axes)[0]
        return join(group, [results[device] for device in group])
    # Inside another manual computation, all the devices are running already.
    if process.grid.size != mesh.size:
        raise Fault(f"the mesh has {mesh.size} devices, but the outer one {process.grid.size}")
    group = next(group for group in groups_along(mesh, axes) if process.id in group)
    return list(process.meet(op.name, group, run(process), lambda results: join(group, results)))


class _Layout:
    """Cuts tensors into blocks along the manual axes, and puts them together again."""

    def __init__(self, mesh: Mesh, manual_axes: Sequence[Axis]) -> None:
        self._mesh = mesh
        self._manual = {axis.name for axis in manual_axes}

    def _index(self, axes: Sequence[Axis], device: int) -> tuple[int, int]:
        return index_along(self._mesh, [axis for axis in axes if axis.name in self._manual], device)

    def take(self, x: Any, sharding: Sharding | None, device: int) -> Any:
        if sharding is None or not isinstance(x, np.ndarray):
            return x
        window = []
        for size, dim in zip(x.shape, sharding.dims, strict=True):
            index, count = self._index(dim.axes, device)
            if size % count:
                raise Fault(f"a dimension of size {size} does not split into {count} blocks")
            window.append(slice(index * size // count, (index + 1) * size // count))
        block = np.asarray(x[tuple(window)])
        # Of the terms of an unreduced sum, the first is the whole.
        if sharding.reduction == "sum" and self._index(sharding.unreduced, device)[0]:
            return np.zeros_like(block)
        return block

    def join(self, blocks: Sequence[Any], sharding: Sharding | None, devices: Sequence[int]) -> Any:
        if sharding is None or not isinstance(first := blocks[0], np.ndarray):
            return blocks[0]
        terms: dict[tuple[int, ...], dict[int, Array]] = {}
        for block, device in zip(blocks, devices, strict=True):
            place = tuple(self._index(dim.axes, device)[0] for dim in sharding.dims)
            # Of the devices that should hold the same block, the first is believed.
            terms.setdefault(place, {}).setdefault(
                self._index(sharding.unreduced, device)[0], block
            )
        counts = [self._index(dim.axes, devices[0])[1] for dim in sharding.dims]
        whole = np.empty(
            [size * n for size, n in zip(first.shape, counts, strict=True)], first.dtype
        )
        for place, partials in terms.items():
            total, *others = partials.values()
            for other in others:
                total = _COMBINE[sharding.reduction](native(total), native(other))
            window = [slice(i * n, (i + 1) * n) for i, n in zip(place, first.shape, strict=True)]
            whole[tuple(window)] = convert(total, whole.dtype)
        return whole
