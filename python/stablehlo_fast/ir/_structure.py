"""Functions, ops, blocks and values: handles that name a part of one module."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from ._attributes import Attributes

if TYPE_CHECKING:
    from ._locations import Frame, Location
    from ._shardings import Rule, Sharding
    from ._store import Store
    from ._types import Type

_NO_ATTRIBUTES = Attributes({})


class _OpRow(NamedTuple):
    signature: int
    symbol: str | None
    rule: int | None
    site: int | None
    parent: int | None
    first_result: int
    num_results: int


class _ValueRow(NamedTuple):
    type: int
    sharding: int | None
    owner: int
    position: int
    is_argument: bool
    site: int | None


class _Handle:
    """Equal to another if both name the same part of the same module."""

    __slots__ = ("_index", "_store")

    def __init__(self, store: Store, index: int) -> None:
        self._store = store
        self._index = index

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Handle) or type(other) is not type(self):
            return NotImplemented
        return self._index == other._index and self._store.native is other._store.native

    def __hash__(self) -> int:
        return self._index


class Value(_Handle):
    """A result of an op, an argument of a block, or a result in a function's signature."""

    __slots__ = ()

    @property
    def _row(self) -> _ValueRow:
        return _ValueRow._make(self._store.reader.value(self._index))

    @property
    def type(self) -> Type:
        """Its type."""
        return self._store.types[self._row.type]

    @property
    def sharding(self) -> Sharding | None:
        """Its sharding, wherever the text keeps it.

        An argument of a loop has that of the loop's result, and an argument of a manual or named
        computation has its entry of `in_shardings`.
        """
        row = self._row
        if row.is_argument and (owner := self.owner).name == "stablehlo.while":
            return owner.results[row.position].sharding
        return None if row.sharding is None else self._store.shardings[row.sharding]

    @property
    def owner(self) -> Operation:
        """The op that defines it, or that has the block whose argument it is."""
        return Operation(self._store, self._row.owner)

    @property
    def is_argument(self) -> bool:
        """Whether it is an argument of a block."""
        return self._row.is_argument

    @property
    def index(self) -> int:
        """Its position among the results or the arguments."""
        return self._row.position

    @property
    def users(self) -> tuple[Operation, ...]:
        """The ops that take it as an operand, each once, in no promised order."""
        users = dict.fromkeys(user for user, _ in reversed(self._store.reader.uses(self._index)))
        return tuple(Operation(self._store, user) for user in users)

    @property
    def attributes(self) -> Attributes:
        """Those of a function's argument or result, such as `jax.result_info`."""
        row, owner = self._row, self.owner
        if owner.name != "func.func":
            return _NO_ATTRIBUTES
        entries = owner._store.op_attributes[owner._row.signature].get(
            "arg_attrs" if row.is_argument else "res_attrs", ()
        )
        if row.is_argument and self._index - row.position != Function(owner)._argument_range()[0]:
            return _NO_ATTRIBUTES
        return entries[row.position] if entries else _NO_ATTRIBUTES

    @property
    def location(self) -> Location:
        """The `loc(...)` of the argument, or of the op that defines it."""
        return self._store.location(self._row.site)

    def __repr__(self) -> str:
        role = "argument" if self.is_argument else "result"
        sharding = "" if self.sharding is None else f" {self.sharding}"
        return f"<Value {role} {self.index} of {self.owner._label}: {self.type}{sharding}>"


class Block(_Handle):
    """A list of ops, with arguments."""

    __slots__ = ()

    @property
    def arguments(self) -> tuple[Value, ...]:
        """Its arguments."""
        return _values(self._store, *self._store.reader.arguments(self._index))

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The ops directly in it, in order. The last is the terminator."""
        return tuple(Operation(self._store, op) for op in self._store.reader.ops_in(self._index))

    def __repr__(self) -> str:
        types = ", ".join(str(argument.type) for argument in self.arguments)
        return f"<Block ({types}) with {len(self.operations)} ops>"


class Operation(_Handle):
    """An op."""

    __slots__ = ()

    @property
    def _row(self) -> _OpRow:
        return _OpRow._make(self._store.reader.op(self._index))

    @property
    def _head(self) -> tuple[str, int]:
        return self._store.heads[self._row.signature]

    @property
    def _symbol(self) -> str:
        return self._row.symbol or ""

    @property
    def _label(self) -> str:
        return f"{self.name} @{self._symbol}" if self._symbol else self.name

    @property
    def name(self) -> str:
        """Its full name, such as "stablehlo.add"."""
        return self._head[0]

    @property
    def operands(self) -> tuple[Value, ...]:
        """The values that it takes."""
        return tuple(Value(self._store, v) for v in self._store.reader.operands(self._index))

    @property
    def results(self) -> tuple[Value, ...]:
        """The values that it defines. For a function's, see `Function.results`."""
        row = self._row
        if self._store.heads[row.signature][0] == "func.func":
            return ()
        return _values(self._store, row.first_result, row.num_results)

    @property
    def attributes(self) -> Attributes:
        """Its attributes and properties, under the names of MLIR's generic form.

        Shardings, the rule and a function's type are not among them: see `Value.sharding`, `rule`
        and `Function`.
        """
        row = self._row
        attributes = self._store.op_attributes[row.signature]
        if row.symbol is None:
            return attributes
        entries: dict[str, Any] = {**attributes}
        entries["callee" if self.name == "func.call" else "sym_name"] = row.symbol
        return Attributes(dict(sorted(entries.items())))

    @property
    def regions(self) -> tuple[tuple[Block, ...], ...]:
        """The blocks of each region. In StableHLO a region has one: `op.regions[0][0]`."""
        regions: list[list[Block]] = [[] for _ in range(self._head[1])]
        for region, block in self._store.reader.blocks_of(self._index):
            regions[region].append(Block(self._store, block))
        blocks = tuple(map(tuple, regions))
        if self.name == "func.func" and not self._store.reader.has_body(self._index):
            return ((),)
        return blocks

    @property
    def parent(self) -> Operation | None:
        """The op in whose region it is. None for the module itself."""
        parent = self._row.parent
        return None if parent is None else Operation(self._store, parent)

    @property
    def rule(self) -> Rule | None:
        """Its `sdy.sharding_rule`. `sdy-populate-op-sharding-rules` attaches the built-in ones."""
        rule = self._row.rule
        return None if rule is None else self._store.rules[rule]

    @property
    def location(self) -> Location:
        """What its `loc(...)` says about the program that it was traced from."""
        return self._store.location(self._row.site)

    @property
    def position(self) -> Frame | None:
        """Its place in the MLIR text. An op that a pass added has that of the op it is for."""
        return self._store.position(self._row.site)

    def walk(self, name: str | None = None) -> Iterator[Operation]:
        """All the ops inside it, in the order of the text; or only those called `name`."""
        return (
            Operation(self._store, op) for op in self._store.reader.walk(self._index, name or "")
        )

    def __repr__(self) -> str:
        if not self.operands and not self.results:
            return f"<Operation {self._label}>"
        return f"<Operation {self._label} {_arrow(self.operands, self.results)}>"


class Function(_Handle):
    """A `func.func`."""

    __slots__ = ()

    def __init__(self, operation: Operation) -> None:
        super().__init__(operation._store, operation._index)

    @property
    def operation(self) -> Operation:
        """The op itself, with its attributes, location and `walk`."""
        return Operation(self._store, self._index)

    @property
    def name(self) -> str:
        """Its symbol, without the `@`."""
        return self.operation._symbol

    @property
    def is_public(self) -> bool:
        """Whether it can be called from outside the module."""
        return bool(self.operation.attributes.get("sym_visibility", "public") == "public")

    @property
    def arguments(self) -> tuple[Value, ...]:
        """Its arguments."""
        return _values(self._store, *self._argument_range())

    def _argument_range(self) -> tuple[int, ...]:
        reader = self._store.reader
        return reader.arguments(reader.blocks_of(self._index)[0][1])

    @property
    def results(self) -> tuple[Value, ...]:
        """The results in its signature. The returned values are the terminator's operands."""
        row = self.operation._row
        return _values(self._store, row.first_result, row.num_results)

    @property
    def body(self) -> Block | None:
        """Its entry block. None for a declaration."""
        return next(iter(self.operation.regions[0]), None)

    def __repr__(self) -> str:
        return f"<Function @{self.name} {_arrow(self.arguments, self.results)}>"


def _values(store: Store, first: int, count: int) -> tuple[Value, ...]:
    return tuple(Value(store, index) for index in range(first, first + count))


def _arrow(*sides: tuple[Value, ...]) -> str:
    def listed(values: tuple[Value, ...]) -> str:
        shown = [str(value.type) for value in values[:4]]
        return ", ".join(shown + [f"and {len(values) - 4} more"] * (len(values) > 4))

    return " -> ".join(f"({listed(values)})" for values in sides)
