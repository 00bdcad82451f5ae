"""`serialize`: a module to a portable artifact."""

from __future__ import annotations

import re
from itertools import islice

from .._error import Error
from .._module import Module
from .client import call_jaxlib


def serialize(module: Module, target: str = "current") -> bytes:
    """Returns a portable artifact of `module`, with its shardings and locations.

    It needs the `[jax]` extra. `load` reads the artifact from a file.

    Args:
        module: What to write.
        target: The oldest version of StableHLO that must read it, from "0.9.0" on. "current" is
            that of the installed jaxlib.

    Raises:
        Error: An op or a type is too new for `target`, or `target` is not a version.
    """
    if not isinstance(module, Module):
        raise Error(f"expected a Module, from parse or load, found {type(module).__name__}")
    if not isinstance(target, str) or not re.fullmatch(r"current|\d{1,9}(\.\d{1,9}){2}", target):
        raise Error(f"expected a target version such as '1.0.0', or 'current', found {target!r}")
    file = module._native.file
    text = module._native.encoded_text(True, True)
    reply, artifact = call_jaxlib({"target": target}, text, file)
    if "cause" not in reply:
        return artifact
    if reply.get("op") is not None:
        op = next(islice(module.operation.walk(), reply["op"], None))
        if place := op.position:
            raise Error(reply["cause"], file, place.line, place.column)
    raise Error(reply["cause"], file)
