"""Collects the places of one attribute, and sets it on all of them in one native call."""

from __future__ import annotations

from array import array
from functools import lru_cache

from .. import _core

_ESCAPES = {byte: f"\\{byte:02X}" for byte in (*range(32), ord('"'), *range(127, 256))}
_ESCAPES[ord("\\")] = "\\\\"


@lru_cache(maxsize=4096)
def quoted(text: str) -> str:
    """Spells a string as MLIR does."""
    return '"' + text.encode(errors="surrogateescape").decode("latin-1").translate(_ESCAPES) + '"'


class Edits:
    """Places by id, each with the MLIR spelling of its attribute."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._choices: dict[str, int] = {}
        self._ops = array("I")
        self._values = array("I")

    def on_op(self, op: int, spelling: str) -> None:
        self._ops.extend((op, self._choices.setdefault(spelling, len(self._choices))))

    def on_value(self, value: int, spelling: str) -> None:
        """For an argument or a result of a function."""
        self._values.extend((value, self._choices.setdefault(spelling, len(self._choices))))

    def apply(self, module: _core.Module) -> _core.Module:
        if not self._choices:
            return module
        choices = f"[{', '.join(self._choices)}]"
        return _core.annotated(module, self._name, choices, bytes(self._ops), bytes(self._values))
