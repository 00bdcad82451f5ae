"""The state of a pickled `Module`. Every later release must be able to read each version of it."""

from __future__ import annotations

from typing import Any

from . import _core
from ._error import Error

_VERSION = 1


def state_of(module: _core.Module) -> dict[str, Any]:
    """Returns the module's text, and what the text lacks: csrc/ir/history.h has that format."""
    source, sites, use_order = _core.history(module)
    limits = [name for name in dir(module.limits) if not name.startswith("_")]
    return {
        "version": _VERSION,
        "text": module.encoded_text(generic=True, locations=True),
        "file": module.file,
        "source": source,
        "sites": sites,
        "use_order": use_order,
        "limits": {name: getattr(module.limits, name) for name in limits},
    }


def restore(state: dict[str, Any]) -> _core.Module:
    if state["version"] > _VERSION:
        raise Error(
            f"this module was pickled in format {state['version']}, and this release reads up to "
            f"{_VERSION}; upgrade stablehlo_fast"
        )
    limits = _core.Limits()
    for name, value in state["limits"].items():
        if hasattr(limits, name):
            setattr(limits, name, value)
    return _core.restore(
        state["text"], state["file"], state["source"], state["sites"], state["use_order"], limits
    )
