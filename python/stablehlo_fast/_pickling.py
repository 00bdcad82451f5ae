"""The state of a pickled `Module`. Every later release must be able to read each version of it."""

from __future__ import annotations

import zlib
from typing import Any

from . import _core
from ._error import Error

_VERSION = 1


def state_of(module: _core.Module) -> dict[str, Any]:
    """Returns the module's text, and what the text lacks.

    csrc/ir/history.h has the formats of the lists of numbers.
    """
    text = module.encoded_text(generic=True, locations=True)
    source, sites, use_order, reductions = _core.history(module)
    limits = [name for name in dir(module.limits) if not name.startswith("_")]
    return {
        "version": _VERSION,
        "text": text,
        "text_crc32": zlib.crc32(text),
        "file": module.file,
        "source": source,
        "sites": sites,
        "use_order": use_order,
        "reductions": reductions,
        "limits": {name: getattr(module.limits, name) for name in limits},
    }


def restore(state: dict[str, Any]) -> _core.Module:
    if state["version"] > _VERSION:
        raise Error(
            f"this module was pickled in format {state['version']}, and this release reads up to "
            f"{_VERSION}; upgrade stablehlo_fast"
        )
    # The core trusts the text to be a module that it once verified.
    if zlib.crc32(state["text"]) != state["text_crc32"]:
        raise Error("the saved module is damaged: its text does not match its checksum")
    limits = _core.Limits()
    for name, value in state["limits"].items():
        if hasattr(limits, name):
            setattr(limits, name, value)
    return _core.restore(
        state["text"],
        state["file"],
        state["source"],
        state["sites"],
        state["use_order"],
        state["reductions"],
        limits,
    )
