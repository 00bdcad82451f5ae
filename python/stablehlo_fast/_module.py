"""`Module`, and `parse`, which makes one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core
from ._error import Error

if TYPE_CHECKING:
    from collections.abc import Mapping

    from ._limits import Limits
    from .ir import Function, Mesh, Operation
    from .ir._store import Store


class Module:
    """A verified StableHLO module, from `parse` or `load`.

    It never changes, and can be pickled and shared between threads. `str(module)` is the text that
    MLIR prints for it.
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

    def __getstate__(self) -> dict[str, Any]:
        from ._pickling import state_of

        return state_of(self._native)

    def __setstate__(self, state: dict[str, Any]) -> None:
        from ._pickling import restore

        Module.__init__(self, restore(state))

    def __copy__(self) -> Module:
        return self

    def __deepcopy__(self, memo: object) -> Module:
        return self

    def __repr__(self) -> str:
        return f"<stablehlo_fast.Module from {self._native.file!r}>"


def parse(text: str | bytes, *, file: str = "<string>", limits: Limits | None = None) -> Module:
    """Reads and verifies MLIR text, in the pretty or the generic form.

    Args:
        text: The module. Bytes may be in any of the forms that `load` finds in a file.
        file: The name that messages give the text.
        limits: Other bounds on its size than the default ones.

    Raises:
        Error: The text is malformed, or breaks a constraint of StableHLO or sdy.
    """
    if not isinstance(file, str):
        raise TypeError(f"file must be a str, not {type(file).__name__}")
    if not isinstance(text, str) or not text.isascii():
        text = _as_utf8(text, file, limits)
    return read_module(text, file, limits, allow_unregistered_dialects=True)


def read_module(
    text: str | bytes, file: str, limits: Limits | None, allow_unregistered_dialects: bool
) -> Module:
    """Parses text that needs no decoding. The module refers to `text` rather than copying it."""
    bounds = None
    if limits is not None:
        from ._limits import native_limits

        bounds = native_limits(limits)
    try:
        return Module(_core.parse(text, file, bounds, allow_unregistered_dialects))
    except Error as error:
        from ._io.near_misses import explain

        raise explain(error, text) from None


def _as_utf8(text: str | bytes, file: str, limits: Limits | None) -> bytes:
    if isinstance(text, str):
        try:
            return text.removeprefix("\ufeff").encode(errors="surrogateescape")
        except UnicodeEncodeError as error:
            line = text.count("\n", 0, error.start) + 1
            raise Error("the text has a lone surrogate, which is not Unicode", file, line) from None
    if not isinstance(text, bytes | bytearray | memoryview):
        raise TypeError(f"parse() takes str or bytes, not {type(text).__name__}; see load()")
    from ._io.decode import decode

    return decode(bytes(text), file, limits)
