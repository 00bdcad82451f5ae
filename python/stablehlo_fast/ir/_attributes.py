"""Attributes, as the Python values that are nearest to them."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from .._error import Error
from ._shardings import Axis, Mesh, Rule, Sharding
from ._types import Type

if TYPE_CHECKING:
    import numpy.typing as npt

    from ._store import Store

_FLOAT_FORMATS = {"f16": "<e", "f32": "<f", "f64": "<d"}


class Attributes(Mapping[str, Any]):
    """An immutable, hashable mapping from names to `Attribute` values."""

    __slots__ = ("_entries",)

    def __init__(self, entries: dict[str, Attribute]) -> None:
        self._entries = entries

    def __getitem__(self, name: str) -> Any:
        return self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def get(self, name: str, default: Any = None) -> Any:
        """The value of `name`, or `default`."""
        return self._entries.get(name, default)

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(frozenset(self._entries.items()))

    def __repr__(self) -> str:
        return repr(self._entries)


@dataclass(frozen=True, slots=True)
class Opaque:
    """An attribute that is known only by its spelling."""

    text: str


class Dense:
    """A constant tensor: `dense<...>` or `dense_resource<...>`. Nothing is decoded until asked."""

    __slots__ = ("_index", "_resource", "_store", "_type")

    def __init__(self, store: Store, index: int, type: Type, resource: str | None) -> None:
        self._store = store
        self._index = index
        self._type = type
        self._resource = resource

    @property
    def type(self) -> Type:
        """The tensor type."""
        return self._type

    def numpy(self) -> npt.NDArray[Any]:
        """A read-only array of `type.dtype`. A splat is a broadcast of its one element.

        Raises `Error` if the text did not hold the elements, as with an elided constant.
        """
        import numpy as np

        dtype = self._type.dtype
        shape = tuple(size or 0 for size in self._type.shape or ())
        data = self._data()
        if self._resource is not None and len(data) != math.prod(shape) * dtype.itemsize:
            raise Error(f"the elements of dense_resource<{self._resource}> are not in the module")
        width = self._type.bit_width or 8
        if 1 < width < 8:  # ml_dtypes wants the spare bits clear.
            flat = (np.frombuffer(data, np.uint8) & np.uint8((1 << width) - 1)).view(dtype)
            flat.flags.writeable = False
        else:
            flat = np.frombuffer(data, dtype)
        try:
            return (
                np.broadcast_to(flat.reshape(()), shape) if flat.size == 1 else flat.reshape(shape)
            )
        except ValueError as error:
            raise Error(f"NumPy cannot hold a {self._type}: {error}") from None

    def _data(self) -> bytes:
        if self._resource is None:
            return self._store.reader.elements(self._index)
        blob = cast(str | None, self._store.reader.resource(self._index))
        return bytes.fromhex(blob or "")[4:]  # It starts with its alignment.

    def _key(self) -> tuple[Type, str | None, bytes]:
        return self._type, self._resource, self._data()

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Dense) else NotImplemented

    def __hash__(self) -> int:
        return hash((self._type, self._resource))

    def __repr__(self) -> str:
        return f"<Dense {self._type}>"


Attribute: TypeAlias = (
    bool | int | float | str | Type | Dense | Axis | Mesh | Sharding | Rule | Attributes | Opaque
    | tuple["Attribute | None", ...]
)  # fmt: skip


def read_number(bits: int, type: Type) -> bool | int | float:
    """The value of an integer or float whose bits are given as a signed 64-bit integer."""
    width = type.bit_width or 64
    unsigned = bits & ((1 << width) - 1)
    if type.kind != "float":
        return bool(bits) if str(type) == "i1" else unsigned if type._unsigned else bits
    data = unsigned.to_bytes((width + 7) // 8, "little")
    if str(type) in _FLOAT_FORMATS:
        return float(struct.unpack(_FLOAT_FORMATS[str(type)], data)[0])
    if str(type) in ("bf16", "tf32"):  # Both are the leading bits of an f32.
        return float(struct.unpack("<f", (unsigned << (32 - width)).to_bytes(4, "little"))[0])
    import numpy as np

    return float(np.frombuffer(data, type.dtype)[0])
