"""`Module`, and `parse`, which makes one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._limits import Limits
    from .ir import Function, Mesh, Operation
    from .ir._store import Store


class Module:
    """A verified StableHLO module, from `parse` or `load`.

    It never changes, so it can be shared between threads. `str(module)` is the text that MLIR
    prints for it.
    """

    __module__ = "stablehlo_fast"
    __slots__ = ("__weakref__", "_native", "_views")

    def __init__(self, native: _core.Module) -> None:
        self._native = native
        self._views: Store | None = None

    @property
    def functions(self) -> Mapping[str, Function]:
        """Its functions by name, in the order of the text."""
        return self._store.functions

    @property
    def meshes(self) -> Mapping[str, Mesh]:
        """Its meshes by name."""
        return self._store.meshes

    @property
    def operation(self) -> Operation:
        """The `builtin.module` op, which has the module's attributes and can `walk` all its ops."""
        return self._store.root

    @property
    def _store(self) -> Store:
        if self._views is None:
            from .ir._store import Store

            self._views = Store(self._native)
        return self._views

    def run(self, passes: str) -> Module:
        """Returns the module after `passes`, written as an MLIR pass pipeline.

        For example: `sdy-basic-propagate{keep-sharding-rules=true},func.func(...)`, with or
        without `builtin.module(...)` around it.
        """
        from ._passes.run import run_steps
        from ._passes.syntax import parse_pipeline

        return run_steps(self, parse_pipeline(passes))

    def to_text(self, *, generic: bool = False, locations: bool = False) -> str:
        """Returns MLIR text, with ops in the `generic` form and `locations` if asked."""
        return self._native.text(generic, locations)

    def __str__(self) -> str:
        return self._native.text(False, False)

    def __repr__(self) -> str:
        return f"<stablehlo_fast.Module from {self._native.file!r}>"


def parse(text: str | bytes, *, file: str = "<string>", limits: Limits | None = None) -> Module:
    """Reads and verifies MLIR text, in the pretty or the generic form.

    Args:
        text: The module.
        file: The name that messages give the text.
        limits: Other bounds on its size than the default ones.

    Raises:
        Error: The text is malformed, or breaks a constraint of StableHLO or sdy.
    """
    return Module(_core.parse(text, file, None, True))
