"""The one exception for bad input, and the wording that its messages share."""

from __future__ import annotations

from collections.abc import Iterable

_EXCERPT_MARGIN = 60  # Bytes shown on each side of the caret; a line can be megabytes long.


class Error(Exception):
    """Input that is refused. The message has the place, the cause, and the line with a caret.

    Attributes:
        cause: What was found, and what would fit.
        file: The input's name; `<string>` for text that was parsed without one.
        line: Counted from 1.
        column: In bytes, counted from 1, as MLIR does.

    The last three are None where they don't apply, as for an unknown pass.
    """

    __module__ = "stablehlo_fast"

    def __init__(
        self,
        cause: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line
        self.column = column
        self._excerpt = ""

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        cause = "\n".join(map(printable, self.cause.split("\n")))
        return (f"{printable(place)}: " if place else "") + cause + self._excerpt


def error_at(cause: str, file: str | None, line: int, column: int, line_text: bytes) -> Error:
    """Builds the Error for a place in `line_text`; line 0 is no place. The core calls this."""
    if not line:
        return Error(cause, file)
    error = Error(cause, file, line, column)
    at = column - 1
    start, end = max(0, at - _EXCERPT_MARGIN), at + _EXCERPT_MARGIN
    before = ("..." if start else "") + _shown(line_text[start:at])
    after = _shown(line_text[at:end]) + ("..." if end < len(line_text) else "")
    if (before + after).strip():
        error._excerpt = f"\n  {before}{after}\n  {' ' * len(before)}^"
    return error


def _shown(raw: bytes) -> str:
    return printable(raw.decode(errors="replace").replace("\t", " "))


def printable(text: str) -> str:
    """Returns `text` with all that a terminal would act on, line breaks too, as escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """Returns the end of a message that names the valid choice nearest to `name`."""
    import difflib

    nearest = difflib.get_close_matches(name[:200], list(valid), n=1, cutoff=0)
    return f"; did you mean '{nearest[0]}'?" if nearest else ""
