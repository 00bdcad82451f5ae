"""`load`: a module from wherever it is."""

from __future__ import annotations

import os

from .._limits import Limits
from .._module import Module, parse


def load(source: object, *, limits: Limits | None = None) -> Module:
    """Reads and verifies a module."""
    if isinstance(source, Module):
        return source
    assert isinstance(source, str | os.PathLike)
    with open(source, "rb") as stream:
        data = stream.read()
    if data.startswith(b"\xfd7zXZ"):
        import lzma

        data = lzma.decompress(data)
    return parse(data, file=os.fspath(source), limits=limits)
