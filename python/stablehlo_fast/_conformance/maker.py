"""What the generators of programs are written with."""

from __future__ import annotations

import math
import textwrap
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._interpreter.numerics import Array, DType, convert, kind_of
from .._interpreter.registry import full_name
from .case import EXACT, Case, Tolerance
from .elements import DTYPES, edge_values, largest_exact_sum, literal, tensor_type, type_of

Generator: TypeAlias = Callable[["Maker"], Iterator[Case]]

# For each op, its generators, each with the element types that it takes.
GENERATORS: dict[str, list[tuple[Sequence[str], Generator]]] = {}


def generates(ops: str, types: Sequence[str]) -> Callable[[Generator], Generator]:
    """Makes a function a generator of cases for each op that `ops` lists."""

    def register(generator: Generator) -> Generator:
        for op in ops.split():
            GENERATORS.setdefault(op, []).append((types, generator))
        return generator

    return register


class Constant(NamedTuple):
    """An operand that is written into the program."""

    value: Array


Operands: TypeAlias = list[Array | Constant]


def sizes(*values: Any) -> Constant:
    return Constant(np.array(values, np.int64))


def ints(values: Iterable[int]) -> str:
    listed = ", ".join(map(str, values))
    return f"array<i64: {listed}>" if listed else "array<i64>"


def table(rows: Sequence[Sequence[int]]) -> str:
    return literal(np.array(rows, np.int64))


def region(arguments: Sequence[str], lines: Sequence[str], returned: dict[str, str]) -> str:
    """A region whose arguments are %x0, %x1 and so on. `returned` maps names to types."""
    listed = ", ".join(f"%x{index}: {type}" for index, type in enumerate(arguments))
    last = f"stablehlo.return {', '.join(returned)} : {', '.join(returned.values())}"
    label = f"^bb0({listed}):\n" if arguments else ""
    return "{\n" + label + "".join(f"  {line}\n" for line in (*lines, last)) + "}"


def function(
    name: str, arguments: Sequence[str], lines: Sequence[str], returned: Sequence[tuple[str, str]]
) -> str:
    """A function whose arguments are %a0, %a1 and so on. `name` may follow a visibility."""
    listed = ", ".join(f"%a{index}: {type}" for index, type in enumerate(arguments))
    names, types = (", ".join(pair[side] for pair in returned) for side in (0, 1))
    body = "\n".join([*lines, f"func.return {names} : {types}" if returned else "func.return"])
    return f"func.func {name}({listed}) -> ({types}) {{\n{textwrap.indent(body, '  ')}\n}}"


class Maker:
    """Makes the cases of one op on one element type, with the same data each time."""

    def __init__(self, op: str, type: str) -> None:
        self.op, self.type = op, type
        self.dtype = DTYPES.get(type, DTYPES["f32"])
        self.kind = kind_of(self.dtype)
        self.scalar = self.tensor()
        # Shapes and attributes vary on these types alone; the others get one case or a few.
        self.is_thorough = type in ("i32", "f32")
        self.random = np.random.RandomState(zlib.crc32(f"{op} {type}".encode()))

    def some(self, variants: Mapping[str, Any]) -> list[tuple[str, Any]]:
        """All the variants for a thorough type, and the first for any other."""
        return list(variants.items())[: None if self.is_thorough else 1]

    def tensor(self, *shape: int) -> str:
        return tensor_type(shape, self.dtype)

    def of(self, values: Any) -> Array:
        return np.asarray(convert(np.asarray(values), self.dtype))

    def edges(self, *shape: int) -> Array:
        """Edge values, in a random order."""
        values = edge_values(self.dtype)
        order = np.resize(self.random.permutation(len(values)), math.prod(shape))
        return np.asarray(values[self.random.permutation(order)]).reshape(shape)

    def summands(self, *shape: int, terms: int) -> Array:
        """Small whole numbers, such that any sum of `terms` products of two is exact."""
        limit, size = largest_exact_sum(self.dtype), math.prod(shape)
        bound = max(1, min(5, math.isqrt(limit // max(terms, 1))))
        low = 0 if self.kind in ("bool", "unsigned") else -bound
        values: Array = self.random.randint(low, bound + 1, size)
        if self.kind == "complex":
            values = values + 1j * self.random.randint(low, bound + 1, size)
        elif limit < terms and self.kind != "bool":
            values = np.where(self.random.permutation(size) < limit, 1, 0)
        return self.of(values.reshape(shape))

    def normal(self, *shape: int) -> Array:
        real, imag = self.random.standard_normal((2, *shape))
        return self.of(real + 1j * imag)

    def combiner(self, op: str = "add", dtype: DType | None = None) -> str:
        scalar = tensor_type((), dtype or self.dtype)
        return region([scalar] * 2, [f"%y = stablehlo.{op} %x0, %x1 : {scalar}"], {"%y": scalar})

    def comparator(self, direction: str, pairs: Sequence[str] = (), order: str = "") -> str:
        """Compares the first two arguments. `pairs` has the types of the further ones."""
        signature = f"({self.scalar}, {self.scalar}) -> tensor<i1>"
        line = f"%y = stablehlo.compare {direction}, %x0, %x1{order and ', ' + order} : {signature}"
        arguments = [type for type in (self.scalar, *pairs) for _ in range(2)]
        return region(arguments, [line], {"%y": "tensor<i1>"})

    def case(
        self,
        variant: str,
        operands: Sequence[Array | Constant],
        results: Sequence[str],
        attributes: str = "",
        regions: Sequence[str] = (),
        tolerance: Tolerance = EXACT,
        replicas: int = 1,
    ) -> Case:
        """A program that is just the op."""
        arguments: list[Array] = []
        lines, names, types = [], [], []
        for index, operand in enumerate(operands):
            if isinstance(operand, Constant):
                lines.append(f"%c{index} = stablehlo.constant {literal(operand.value)}")
                names.append(f"%c{index}")
                types.append(type_of(operand.value))
            else:
                names.append(f"%a{len(arguments)}")
                types.append(tensor_type(operand.shape[replicas > 1 :], operand.dtype))
                arguments.append(operand)
        returned = [(f"%r{index}", type) for index, type in enumerate(results)]
        defined = ", ".join(name for name, _ in returned)
        lines.append(
            f'{defined} = "{full_name(self.op)}"({", ".join(names)})'
            + (f" ({', '.join(regions)})" if regions else "")
            + (f" {{{attributes}}}" if attributes else "")
            + f" : ({', '.join(types)}) -> ({', '.join(results)})"
        )
        return self.program(variant, arguments, lines, returned, tolerance, replicas)

    def program(
        self,
        variant: str,
        arguments: Sequence[Array],
        lines: Sequence[str],
        returned: Sequence[tuple[str, str]],
        tolerance: Tolerance = EXACT,
        replicas: int = 1,
    ) -> Case:
        """A program in which the op needs company."""
        types = [tensor_type(x.shape[replicas > 1 :], x.dtype) for x in arguments]
        main = function("@main", types, lines, returned)
        return Case(self.op, self.type, variant, main, arguments, tolerance, replicas)
