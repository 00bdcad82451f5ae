"""The table from an op's name to its kernel.

A kernel takes the op and its operands, and returns its one result or a list of them. A tensor is
an array, a tuple or future is a tuple, and a token is None. No kernel writes to an operand.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

Kernel: TypeAlias = Callable[..., Any]
_K = TypeVar("_K", bound=Kernel)


class Semantics(NamedTuple):
    kernel: Kernel
    # Given arrays in place of its scalars, the kernel treats each position by itself.
    elementwise: bool = False
    # The kernel takes the frame after the op, to run a region or to reach its process.
    framed: bool = False
    # Quantized tensors reach the kernel as they are stored. Otherwise the operands are
    # dequantized and the results quantized.
    on_storage: bool = False


OPS: dict[str, Semantics] = {}


def full_name(name: str) -> str:
    return name if "." in name else f"stablehlo.{name}"


def kernel(
    *names: str, elementwise: bool = False, framed: bool = False, on_storage: bool = False
) -> Callable[[_K], _K]:
    """Makes a function the kernel of the ops `names`. A name without a dialect is StableHLO's."""

    def register(function: _K) -> _K:
        for name in names:
            OPS[full_name(name)] = Semantics(function, elementwise, framed, on_storage)
        return function

    return register
