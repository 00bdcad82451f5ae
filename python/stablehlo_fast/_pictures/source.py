"""Reads the user's code around the lines that a report names.

Locations come from the module, which may be someone else's, and a page gets passed on. So only
small, regular Python files are read, and only a few short lines of them are handed out.
"""

from __future__ import annotations

import linecache
import os
import stat
from importlib.util import decode_source

from .._report.records import Place

_MAX_FILE_BYTES = 2 << 20
_MAX_LINE_LENGTH = 200


class Sources:
    """Reads each file once."""

    def __init__(self) -> None:
        self._files: dict[str, list[str]] = {}

    def around(self, place: Place, margin: int) -> dict[int, str]:
        """Returns lines by their numbers; none if the file can't be shown or is too short."""
        if place.file not in self._files:
            self._files[place.file] = _notebook_cell(place.file) or _python_file(place.file)
        lines = self._files[place.file]
        if not 1 <= place.line <= len(lines):
            return {}
        numbers = range(max(place.line - margin, 1), min(place.line + margin, len(lines)) + 1)
        return {number: _shortened(lines[number - 1]) for number in numbers}


def _notebook_cell(name: str) -> list[str]:
    """IPython keeps its cells in linecache, as entries without a modification time."""
    match linecache.cache.get(name):
        case (_, None, list(lines), _):
            return lines
    return []


def _python_file(name: str) -> list[str]:
    if name.replace("\\", "/").startswith("//"):  # On Windows, another machine.
        return []
    try:
        path = os.path.realpath(name)
        if not path.endswith(".py"):
            return []
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MAX_FILE_BYTES:
            return []
        with open(path, "rb") as stream:
            text = decode_source(stream.read(_MAX_FILE_BYTES))
    except (OSError, ValueError, SyntaxError, LookupError):  # The last three: not text.
        return []
    return [] if "\0" in text else text.removesuffix("\n").split("\n")


def _shortened(line: str) -> str:
    line = line.rstrip().expandtabs(4)
    return line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]}..."
