"""Finds the module to read in a folder that `--xla_dump_to` wrote."""

from __future__ import annotations

from pathlib import Path

from .._error import Error
from .load import read_file

# JAX's own text comes first, since only it has names and source lines.
_PATTERNS = [
    "module.mlir",
    "*/module.mlir",
    "*before_propagation.mlir",
    "*/*before_propagation.mlir",
    "shardy/*/*before_propagation.mlir",
]
_MAX_LISTED = 10


def find_module(folder: str) -> str:
    """Returns the file of the only program in `folder`, or of the only one that has a mesh."""
    files = [file for pattern in _PATTERNS for file in sorted(Path(folder).glob(pattern))]
    sharded = [file for file in files if b"sdy.mesh" in read_file(str(file))]
    programs: dict[str, Path] = {}
    for file in sharded or files:
        programs.setdefault(file.parent.name, file)
    if len(programs) == 1:
        return str(*programs.values())
    if not programs:
        raise Error(
            "this folder has no module.mlir or before_propagation.mlir; name a file, or a folder "
            "written with XLA_FLAGS=--xla_dump_to=DIR",
            folder,
        )
    by_size = sorted(programs.values(), key=lambda file: -file.stat().st_size)
    listed = "".join(f"\n  {file}" for file in by_size[:_MAX_LISTED])
    raise Error(
        f"this dump has {len(programs)} programs; name one (largest first):{listed}", folder
    )
