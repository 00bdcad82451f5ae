"""The names of a module's inputs and outputs."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from . import _core
from ._error import Error

if TYPE_CHECKING:
    from ._module import Module
    from .ir import Function


@dataclass(frozen=True, slots=True)
class Names:
    """In the order of the signature. No two are equal, not even an input's and an output's."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


_cache: WeakKeyDictionary[Module, Names] = WeakKeyDictionary()


def main_function(module: Module) -> Function:
    functions = module.functions
    if len(functions) == 1:
        return next(iter(functions.values()))
    if "main" not in functions:
        raise Error("the module has no function @main to report on", module._native.file)
    return functions["main"]


def names_of(module: Module) -> Names:
    """Pytree paths, or else `arg3` and `result3`. A repeated name gets its position: `x#3`."""
    names = _cache.get(module)
    if names is None:
        inputs, outputs = _core.signature_paths(module._native)
        taken: set[str] = set()
        names = _cache[module] = Names(
            _unique(inputs, "arg", taken), _unique(outputs, "result", taken)
        )
    return names


def _unique(paths: tuple[str, ...], prefix: str, taken: set[str]) -> tuple[str, ...]:
    names = []
    for position, path in enumerate(paths):
        name = path or f"{prefix}{position}"
        while name in taken:
            name += f"#{position}"
        taken.add(name)
        names.append(name)
    return tuple(names)
