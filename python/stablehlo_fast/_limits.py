"""Bounds on the size of an input."""

from typing import NamedTuple

from . import _core
from ._error import Error

_NATIVE = _core.Limits()


class Limits(NamedTuple):
    """Bounds that turn a runaway input into a quick `Error`. Real models are far below them.

    Give them to `parse` or `load`; they then hold for all that is done with that module.

    Attributes:
        nesting_depth: Levels of regions, attributes, types or locations inside one another.
        rank: Dimensions of a tensor.
        mesh_axes: Axes of a mesh.
        expanded_ops: Ops that copying callees and constants may add.
        decompressed_bytes: The size of a gzip or xz file once unpacked.
    """

    nesting_depth: int = _NATIVE.nesting_depth
    rank: int = _NATIVE.rank
    mesh_axes: int = _NATIVE.mesh_axes
    expanded_ops: int = _NATIVE.expanded_ops
    decompressed_bytes: int = 2**30


def checked(limits: Limits) -> Limits:
    if not isinstance(limits, Limits):
        raise TypeError(f"limits must be a Limits, not {type(limits).__name__}")
    for name, value in limits._asdict().items():
        if not isinstance(value, int) or not 0 < value < 2**32:
            raise Error(f"the limit {name} must be an integer from 1 to {2**32 - 1}, not {value!r}")
    return limits


def native_limits(limits: Limits) -> _core.Limits:
    """Returns those of `limits` that the core enforces."""
    native = _core.Limits()
    for name, value in checked(limits)._asdict().items():
        if hasattr(native, name):
            setattr(native, name, value)
    return native
