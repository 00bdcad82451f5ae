"""From a file's bytes to UTF-8 MLIR text. The content decides how, never the name."""

from __future__ import annotations

import codecs
import io

from .._error import Error
from .._limits import Limits, checked
from .artifact import artifact_text, is_artifact

_GZIP = b"\x1f\x8b"
_XZ = b"\xfd7zXZ\x00"
_CHUNK_BYTES = 1 << 22
# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def decode(data: bytes, file: str, limits: Limits | None) -> bytes:
    """Returns the text in `data`; plain UTF-8 comes back as it is, not copied."""
    if data.startswith((_GZIP, _XZ)):
        data = _decompress(data, file, checked(limits or Limits()).decompressed_bytes)
    if is_artifact(data):
        return artifact_text(data, file)
    if encoding := _wide_encoding(data):
        try:
            data = data.decode(encoding).encode()
        except UnicodeDecodeError as error:
            cause = f"starts as {encoding.upper()} but is cut off or damaged at byte {error.start}"
            raise Error(cause, file) from None
    return data.removeprefix(codecs.BOM_UTF8)


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # With no mark, the zero half of each ASCII character gives UTF-16 away.
    even, odd = data[0:8:2], data[1:8:2]
    if odd == bytes(4) and all(even):
        return "utf-16-le"
    if even == bytes(4) and all(odd):
        return "utf-16-be"
    return None


def _decompress(data: bytes, file: str, max_bytes: int) -> bytes:
    import gzip
    import lzma
    import zlib

    kind = "gzip" if data.startswith(_GZIP) else "xz"
    packed, unpacked = io.BytesIO(data), io.BytesIO()
    try:
        with gzip.open(packed) if kind == "gzip" else lzma.open(packed) as stream:
            while unpacked.tell() <= max_bytes and (chunk := stream.read(_CHUNK_BYTES)):
                unpacked.write(chunk)
    except EOFError:
        raise Error(f"the {kind} file is cut off; copy or write it again", file) from None
    except (OSError, zlib.error, lzma.LZMAError) as error:
        raise Error(f"the {kind} file is damaged: {error}", file) from None
    if unpacked.tell() > max_bytes:
        cause = f"the {kind} file unpacks to more than the limit decompressed_bytes = {max_bytes}"
        raise Error(cause, file)
    return unpacked.getvalue()
