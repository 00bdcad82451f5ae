"""Turns the rows of a native analysis into the records of a report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from .records import MemoryPoint, Place, Reshard, Spec, Tensor, type_text
from .report import Details

if TYPE_CHECKING:
    from .._core import Analysis
    from .._names import Names

# Both are in the order of the enums in csrc/analysis.
COLLECTIVES = ("", "all-gather", "all-reduce", "reduce-scatter", "all-to-all", "collective-permute")
_CAUSES = (
    "sum over a sharded dimension",
    "operand gathered for a product",
    "weight gathered for use",
    "window crosses shards",
    "written in the program",
    "tokens to or from their experts",
    "layout that later ops need",
    "tensor meets its own transpose",
    "rows of a sharded table",
    "state gathered as it came in",
    "shardings disagree",
    "annotation drops an axis",
    "reshape breaks an axis",
    "axis does not divide",
    "custom call without a rule",
    "op along a sharded dimension",
)


class Form(NamedTuple):
    """A type with its layout."""

    shape: tuple[int, ...]
    dtype: str
    spec: Spec
    shards: tuple[int, ...]
    bytes: int
    mesh: str | None

    def __str__(self) -> str:
        return type_text(self.dtype, self.shape)


class Reader:
    def __init__(self, analysis: Analysis, names: Names) -> None:
        self._analysis = analysis
        self.names = names
        self._forms: dict[int, Form] = {}
        self._places: dict[int | None, Place | None] = {None: None}

    def form(self, index: int) -> Form:
        if index not in self._forms:
            self._forms[index] = Form(*self._analysis.form(index))
        return self._forms[index]

    def place(self, index: int | None) -> Place | None:
        if index not in self._places:
            assert index is not None
            self._places[index] = Place(*self._analysis.place(index))
        return self._places[index]

    def name(self, position: int) -> str:
        """Outputs are numbered after the inputs."""
        inputs = self.names.inputs
        return (
            inputs[position]
            if self.is_input(position)
            else self.names.outputs[position - len(inputs)]
        )

    def is_input(self, position: int) -> bool:
        return position < len(self.names.inputs)

    def tensor(self, row: tuple[Any, ...]) -> Tensor:
        position, op, form_index, manual_axes, annotated, count, place = row
        form = self.form(form_index)
        return Tensor(
            op if position is None else self.name(position),
            form.shape,
            form.dtype,
            form.spec,
            form.bytes,
            form.mesh,
            manual_axes,
            annotated,
            count,
            self.place(place),
        )

    def point(self, row: tuple[Any, ...]) -> MemoryPoint:
        size, op, place = row
        return MemoryPoint(size, op, self.place(place))

    def reshard(self, row: tuple[Any, ...]) -> Reshard:
        kind, axes, size, count, cause, expected, op, form, place, callers = row
        return Reshard(
            COLLECTIVES[kind],
            axes,
            size,
            count,
            _CAUSES[cause],
            expected,
            op,
            str(self.form(form)),
            self.place(place),
            tuple(filter(None, map(self.place, callers))),
        )

    def details(self) -> Details:
        *lists, profile = self._analysis.details()
        inputs, outputs, intermediates, live = (tuple(map(self.tensor, rows)) for rows in lists)
        return Details(inputs, outputs, intermediates, live, tuple(map(self.point, profile)))
