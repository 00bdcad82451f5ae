"""Better messages for text that was refused because it is something other than a whole module."""

from __future__ import annotations

import re

from .._error import Error

_WAY_OUT = "use the StableHLO text, from jax.jit(f).lower(...).as_text(debug_info=True)"
_UNPACK = "unpack it first; only gzip and xz are read directly"
_LOOKALIKES = {
    rb"HloModule\b|ENTRY\b": f"this is HLO text, not StableHLO; {_WAY_OUT}, or the module.mlir "
    "of an XLA dump",
    rb"\{\s*lambda\b|let \w+ = \{\s*lambda\b": f"this is a jaxpr, not StableHLO; {_WAY_OUT}",
    rb"version https://git-lfs": "this is a Git LFS pointer; fetch the file with git lfs pull",
    rb"PK\x03\x04": f"this is a zip archive; {_UNPACK}",
    rb"BZh\d": f"this is a bzip2 file; {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"this is a zstd file; {_UNPACK}",
    rb"""b?['"](?:module|#loc)\b.*\\n""": "this is the repr of a Python string; write the string "
    "itself, with print() or write()",
}
_HEAD_BYTES = 4096


def explain(error: Error, text: str | bytes) -> Error:
    """Returns a better error than the parser's if there is one, and otherwise that."""
    data = text.encode(errors="replace") if isinstance(text, str) else text
    head = data[:_HEAD_BYTES]
    start = re.sub(rb"\A(?:\s|//.*)*+", b"", head)
    for pattern, cause in _LOOKALIKES.items():
        if re.match(pattern, start):
            return _reworded(error, cause)
    if re.search(rb"(?m)^(?:from [\w.]+ )?import \w", head):
        return _reworded(error, f"this is Python source, not StableHLO; {_WAY_OUT}")
    if b"\0" in head and error.line == 1:
        return _reworded(error, f"this is a binary file, not MLIR text; {_WAY_OUT}")
    if re.fullmatch(rb"[^\n{}%]+\.(?:mlir|mlirbc|gz|xz|txt)", head):
        return _reworded(error, "this is a file's name, not MLIR text; load() reads files")
    if _is_cut_off(data, error):
        return _reworded(error, f"{error.cause}; the text seems cut off, so copy or dump it again")
    return error


def _reworded(error: Error, cause: str) -> Error:
    error.cause = cause
    error.args = (cause,)
    return error


def _is_cut_off(data: bytes, error: Error) -> bool:
    if error.line is None:
        return False
    if error.line > data.rstrip().count(b"\n"):
        ends_in_an_alias = data.startswith(b"#", data.rfind(b"\n") + 1)
        return ends_in_an_alias or data.count(b"{") > data.count(b"}")
    # The aliases of locations follow the module, so losing them shows at their first use.
    return "#loc" in error.cause and "alias" in error.cause
