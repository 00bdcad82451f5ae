"""Types."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from .._error import Error

if TYPE_CHECKING:
    import numpy as np

    from ._attributes import Attribute
    from ._store import Store

TypeKind = Literal[
    "integer", "index", "float", "complex", "quantized", "tensor", "buffer", "tuple", "token",
    "future", "function", "other",
]  # fmt: skip

_DTYPE_NAMES = {
    "i1": "bool",
    "index": "int64",
    "f16": "float16",
    "f32": "float32",
    "f64": "float64",
    "bf16": "bfloat16",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}


@dataclass(frozen=True, slots=True)
class Quantization:
    """The parameters of a `!quant.uniform` type. `dimension` is None if it has a single scale."""

    expressed_type: Type
    scales: tuple[float, ...]
    zero_points: tuple[int, ...]
    dimension: int | None
    storage_min: int
    storage_max: int


class Type:
    """A type. `str` gives its MLIR spelling, and two are equal if their spellings are."""

    __slots__ = (
        "_dtype", "_element", "_encoding", "_kind", "_members", "_quantization", "_shape",
        "_store", "_text", "_unsigned", "_width",
    )  # fmt: skip

    def __init__(self, store: Store, index: int) -> None:
        row = store.reader.type(index)
        self._store = store
        self._text: str = row[0]
        self._kind: TypeKind = row[1]
        self._unsigned: bool = row[2]
        self._width: int = row[3]
        self._shape: tuple[int | None, ...] | None = row[4]
        self._element, self._encoding, self._members, self._quantization = row[5:]
        self._dtype: np.dtype[Any] | None = None

    @property
    def kind(self) -> TypeKind:
        """What sort of type this is. `i1` is an "integer", and a memref is a "buffer"."""
        return self._kind

    @property
    def shape(self) -> tuple[int | None, ...] | None:
        """The sizes of a ranked tensor or buffer, with None for `?`. None for other types."""
        return self._shape

    @property
    def element_type(self) -> Type | None:
        """The element of a tensor, buffer or complex type, or a quantized type's storage."""
        return None if self._element is None else self._store.types[self._element]

    @property
    def members(self) -> tuple[Type, ...]:
        """What a tuple or future holds; a function type's inputs and then its results."""
        return tuple(self._store.types[member] for member in self._members)

    @property
    def encoding(self) -> Attribute | None:
        """A tensor's encoding, such as its bounds."""
        return None if self._encoding is None else self._store.attribute(self._encoding)

    @property
    def bit_width(self) -> int | None:
        """The bits of a number, or of one element of a tensor. None if there is no such thing."""
        if (element := self.element_type) is None:
            return 64 if self._kind == "index" else self._width or None
        width = element.bit_width
        return 2 * width if width and self._kind == "complex" else width

    @property
    def quantization(self) -> Quantization | None:
        """The parameters of a quantized type, or of a tensor's quantized elements."""
        if self._quantization is not None:
            expressed, *rest = self._quantization
            return Quantization(self._store.types[expressed], *rest)
        return None if (element := self.element_type) is None else element.quantization

    @property
    def dtype(self) -> np.dtype[Any]:
        """The NumPy or ml_dtypes type of a number or of a tensor's elements.

        For a quantized type it is that of the storage. Raises `Error` if there is none.
        """
        if self._dtype is None:
            self._dtype = self._find_dtype()
        return self._dtype

    def _find_dtype(self) -> np.dtype[Any]:
        import ml_dtypes
        import numpy as np

        if self._kind in ("tensor", "buffer") and (element := self.element_type) is not None:
            return element.dtype
        name = _DTYPE_NAMES.get(self._text, "")
        if not name and self._kind in ("integer", "quantized"):
            name = f"{'u' * self._unsigned}int{self._width}"
        elif not name and self._kind == "float":
            name = f"float{self._width}_{self._text[2:].lower()}"  # f8E5M2 is float8_e5m2.
        scalar = getattr(ml_dtypes, name, None) or np.sctypeDict.get(name)
        if scalar is None:
            raise Error(f"NumPy and ml_dtypes have no type for {self._text}")
        return np.dtype(scalar)

    def __eq__(self, other: object) -> bool:
        return self._text == other._text if isinstance(other, Type) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._text)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Type {self._text}>"
