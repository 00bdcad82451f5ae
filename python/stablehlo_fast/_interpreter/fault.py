"""How an op refuses to run, and the limit on a tensor's size."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from .._error import Error
from .numerics import DType


class Fault(Exception):
    """A cause. Whoever runs the op adds its name and place, and raises an `Error`."""


class Mismatch(Fault):
    """The cause of a `CheckFailed`."""


class CheckFailed(Error):
    """A program's own check does not hold, for which a command has its own exit status."""


def reserve(shape: Sequence[int], dtype: DType) -> None:
    """Refuses an impossible tensor. The system may well grant it, and kill us once it is used."""
    if any(size < 0 for size in shape):
        raise Fault(f"the shape {list(shape)} has a negative size")
    size = math.prod(shape) * dtype.itemsize
    if size > _memory() // 2:  # An op needs room for its operands too.
        raise Fault(
            f"a tensor of shape {list(shape)} and type {dtype} is too big for memory: it takes "
            f"{size / 2**30:,.1f} GiB, and the limit is half of {_memory() / 2**30:,.1f} GiB"
        )


@cache
def _memory() -> int:
    limits = [1 << 47]  # The address space. Windows, which has no sysconf, does not overcommit.
    if sys.platform != "win32":
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    for container_limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", container_limit).read_text()))
    return min(limits)
