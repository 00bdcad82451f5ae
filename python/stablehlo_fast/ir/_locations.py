"""Source locations, flattened to names and a call stack."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .._core import Reader


@dataclass(frozen=True, slots=True)
class Frame:
    """A place in a file. `str` gives `file:line:column`."""

    file: str
    line: int
    column: int | None = None
    function: str | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + ("" if self.column is None else f":{self.column}")


@dataclass(frozen=True, slots=True, repr=False)
class Location:
    """What a `loc(...)` says. It is false if it says nothing.

    `name` is JAX's name stack for an op (`jit(step)/dot_general`), and the pytree path for an
    argument. `frames` is the call stack, innermost first.
    """

    name: str | None = None
    frames: tuple[Frame, ...] = ()

    def __bool__(self) -> bool:
        return self.name is not None or bool(self.frames)

    def __repr__(self) -> str:
        parts = [] if self.name is None else [repr(self.name)]
        parts += [f"at {frame}" for frame in self.frames[:1]]
        return f"<Location {' '.join(parts) or 'unknown'}>"


def read_location(reader: Reader, root: int) -> Location:
    """Flattens the tree. Of fused locations, the first that has a frame gives the frames."""
    name = None
    in_stack = False  # Inside a call stack, names are those of functions.
    frames: list[Frame] = []
    # Each entry is a node, the name directly around it, and for a later member of a fused
    # location, the number of frames at which it is still wanted.
    pending: list[tuple[int, str | None, int | None]] = [(root, None, None)]
    expanded = set()  # Aliases can share a subtree exponentially often.
    while pending:
        index, function, wanted_at = pending.pop()
        if wanted_at not in (None, len(frames)) or index in expanded:
            continue
        kind, text, line, column, children = reader.location(index)
        if kind == "file":
            frames.append(Frame(text, line, column, function))
        elif kind == "name":
            # JAX wraps the name stack in the primitive's name, which ends with a colon.
            is_wrapper = bool(children) and text.endswith(":")
            if name is None and not (frames or in_stack or is_wrapper):
                name, text = text, None
            pending += [(child, text, None) for child in children]
        else:
            if children:
                expanded.add(index)
            in_stack |= kind == "callsite"
            limit = len(frames) if kind == "fused" else None
            pending += [(child, None, limit) for child in reversed(children)]
    return Location(name, tuple(frames))
