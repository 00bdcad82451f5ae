"""Lines of styled text that fit a terminal.

Columns are padded here, since rich's tables take seconds for thousands of rows. rich measures wide
characters and writes the colours.
"""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._error import printable

_MIN_WIDTH = 20
_MAX_UNBROKEN = 48
_GAP = "  "


class Span(NamedTuple):
    text: str
    style: str = ""  # As rich spells it.


class Column(NamedTuple):
    title: str
    style: str = ""
    is_number: bool = False
    phrase: str = "{}"  # How a cell reads where there is no room for a header.


class Screen:
    """Collects lines, with control characters escaped. With no width, no line is broken."""

    def __init__(self, width: int | None) -> None:
        self._width = sys.maxsize if width is None else max(width, _MIN_WIDTH)
        self._lines: list[list[Span]] = []

    def blank(self) -> None:
        self._lines.append([])

    def paragraph(self, *spans: Span, indent: int = 0, hang: int = 0) -> None:
        """Adds the spans, a space apart. Lines after the first are indented by `hang` more."""
        self._lines.append([Span(" " * indent)])
        room, space = self._width - indent, ""
        for text, style in spans:
            for word in self._words(printable(text), self._width - indent - hang):
                if space and _cells(word) >= room:
                    self._lines.append([Span(" " * (indent + hang))])
                    room, space = self._width - indent - hang, ""
                self._lines[-1].append(Span(space + word, style))
                room -= _cells(space + word)
                space = " "

    def table(self, columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> None:
        """Leaves out empty columns. If it is too wide, rows become entries; nothing is cut."""
        cells = [[column.title for column in columns], *(list(map(printable, row)) for row in rows)]
        widths = {
            at: max(_cells(row[at]) for row in cells)
            for at in range(len(columns))
            if any(row[at] for row in rows)
        }
        if sum(widths.values()) + len(_GAP) * len(widths) > self._width:
            self._entries(columns, rows)
            return
        for number, row in enumerate(cells if rows else ()):
            line = []
            for at, width in widths.items():
                is_number, is_last = columns[at].is_number, at == len(columns) - 1
                padding = "" if is_last else " " * (width - _cells(row[at]))
                padded = padding + row[at] if is_number else row[at] + padding
                line.append(Span(_GAP + padded, columns[at].style if number else "dim"))
            self._lines.append(line)

    def _entries(self, columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> None:
        """Each row's first cell and its last, with the others as a phrase below."""
        margin = len(_GAP) + max(len(row[0]) for row in rows)
        for first, *middle, last in rows:
            self.paragraph(
                Span(first, "bold"), Span(last), indent=margin - len(first), hang=len(first) + 1
            )
            details = zip(columns[1:-1], middle, strict=True)
            spans = [Span(each.phrase.format(text), each.style) for each, text in details if text]
            if spans:
                self.paragraph(*spans, indent=margin + 3)

    def plain(self) -> str:
        return "\n".join("".join(span.text for span in line).rstrip() for line in self._lines)

    def print_in_colour(self) -> None:
        from rich.console import Console
        from rich.segment import Segment, Segments
        from rich.style import Style

        segments = []
        for line in self._lines:
            segments += [Segment(text, Style.parse(style)) for text, style in line]
            segments.append(Segment.line())
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        Console().print(Segments(segments), crop=False)

    @staticmethod
    def _words(text: str, room: int) -> Iterator[str]:
        """A short text, such as a spec or a place, stays on one line."""
        for word in [text] if _cells(text) <= min(room, _MAX_UNBROKEN) else text.split(" "):
            if _cells(word) <= room:
                yield word
            else:
                step = room if word.isascii() else room // 2
                yield from (word[at : at + step] for at in range(0, len(word), step))


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def terminal_width() -> int | None:
    """Returns COLUMNS, or else the width of standard output; None for a pipe or a file."""
    try:
        return (
            int(os.environ.get("COLUMNS") or os.get_terminal_size(sys.stdout.fileno())[0]) or None
        )
    except (AttributeError, OSError, ValueError):
        return None


def wants_colour() -> bool:
    return bool(sys.stdout and sys.stdout.isatty() and not os.environ.get("NO_COLOR"))
