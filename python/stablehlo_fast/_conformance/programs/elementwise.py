"""Elementwise ops, on every combination of edge values whose result is defined."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..._interpreter.numerics import (
    Array,
    DType,
    float_info,
    integer_range,
    is_integer,
    native,
    precise,
)
from ..case import EXACT, Case, Tolerance
from ..elements import (
    ALL,
    BOOLEAN,
    COMPLEX,
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    SIGNED,
    SUMMABLE,
    WIDE_FLOATS,
    edge_values,
    holds,
    is_subnormal,
    tensor_type,
)
from ..maker import Maker, generates

# Integer overflow and division by zero are left out. These give the true result, or None.
_ON_INTEGERS: dict[str, Callable[..., int | None]] = {
    "abs": abs,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda a, b: (-a if b == -1 else 0) if b else None,
    "remainder": lambda a, b: (-a if b == -1 else 0) if b else None,
    "power": lambda a, b: (0 if a else None) if b < 0 else a ** min(b, 65),
    "negate": operator.neg,
}


def pointwise(
    make: Maker,
    variant: str,
    operands: Sequence[Array],
    result: DType | None = None,
    attributes: str = "",
    tolerance: Tolerance = EXACT,
) -> Case:
    def at(index: int) -> Case:
        chosen = [x.reshape(-1)[index : index + 1] for x in operands]
        return pointwise(make, variant, chosen, result, attributes, tolerance)

    results = [tensor_type(operands[0].shape, result or make.dtype)]
    return replace(make.case(variant, operands, results, attributes, tolerance=tolerance), at=at)


def combinations(values: Array, count: int) -> list[Array]:
    indices = np.indices([len(values)] * count).reshape(count, -1)
    return [values[row] for row in indices]


def _defined(make: Maker, operands: list[Array]) -> list[Array]:
    """Drops the positions whose result does not fit the type, or is subnormal."""
    if is_integer(make.dtype) and make.op in _ON_INTEGERS:
        if make.op == "negate" and make.kind == "unsigned":
            return operands  # The specification has this one wrap.
        low, high = integer_range(make.dtype)
        exact = map(_ON_INTEGERS[make.op], *(native(x).tolist() for x in operands))
        keep = np.array([value is not None and low <= value <= high for value in exact])
    elif make.kind == "float":
        true = pointwise(Maker(make.op, "f64"), "", [precise(x) for x in operands]).expected[0]
        keep = holds(make.dtype, true) & ~is_subnormal(make.dtype, true)
    else:
        return operands
    return [x[keep] for x in operands]


def _shapes(
    make: Maker,
    operands: Sequence[Array],
    result: DType | None = None,
    tolerance: Tolerance = EXACT,
) -> Iterator[Case]:
    yield pointwise(make, "edges", operands, result, tolerance=tolerance)
    if make.is_thorough:
        for variant, shape in (("scalar", ()), ("empty", (2, 0)), ("rank3", (3, 5, 7))):
            chosen = make.random.randint(len(operands[0]), size=shape)
            picked = [np.asarray(x[chosen]) for x in operands]
            yield pointwise(make, variant, picked, result, tolerance=tolerance)


def _register(ops: str, types: Sequence[str], count: int, is_exact: bool) -> None:
    @generates(ops, types)
    def generate(make: Maker) -> Iterator[Case]:
        values = edge_values(make.dtype)
        if count == 3:
            values = make.random.permutation(values)[:10]
        elif count == 1 and make.kind == "float":
            values = np.concatenate([values, make.of(np.linspace(-3.9, 3.9, 28))])
        operands = _defined(make, combinations(values, count))
        tolerance = EXACT
        if make.kind == "complex" and (not is_exact or make.op in ("divide", "sign")):
            tolerance = Tolerance(epsilons=16)
        elif not is_exact:
            tolerance = Tolerance(ulps={1: 1, 2: 2}.get(make.dtype.itemsize, 8))
        yield from _shapes(make, operands, tolerance=tolerance)


_register("add multiply maximum minimum", ALL, 2, is_exact=True)
_register("subtract divide", NUMBERS, 2, is_exact=True)
_register("remainder", INTEGERS + FLOATS, 2, is_exact=True)
_register("and or xor", BOOLEAN + INTEGERS, 2, is_exact=True)
_register("shift_left shift_right_arithmetic shift_right_logical", INTEGERS, 2, is_exact=True)
_register("not", BOOLEAN + INTEGERS, 1, is_exact=True)
_register("popcnt count_leading_zeros", INTEGERS, 1, is_exact=True)
_register("negate", NUMBERS, 1, is_exact=True)
_register("abs", SIGNED + FLOATS, 1, is_exact=True)
_register("sign", SIGNED + FLOATS + COMPLEX, 1, is_exact=True)
_register("ceil floor round_nearest_afz round_nearest_even real", FLOATS, 1, is_exact=True)
_register("imag", [name for name in FLOATS if name in SUMMABLE], 1, is_exact=True)
_register("sqrt", FLOATS, 1, is_exact=True)
_register("sqrt", COMPLEX, 1, is_exact=False)
_register("clamp", ALL, 3, is_exact=True)
_register("fma", FLOATS, 3, is_exact=True)
_register("power", NUMBERS, 2, is_exact=False)
_register("atan2", FLOATS + COMPLEX, 2, is_exact=False)
_register(
    "cbrt cosine exp2 exponential exponential_minus_one log log2 log_plus_one logistic rsqrt "
    "sine tan tanh",
    FLOATS + COMPLEX,
    1,
    is_exact=False,
)


@generates("add multiply", WIDE_FLOATS)
def subnormals(make: Maker) -> Iterator[Case]:
    info = float_info(make.dtype)
    small = make.of([float(info.smallest_subnormal), float(info.smallest_normal) / 2])
    yield pointwise(make, "subnormal", [small, small if make.op == "add" else make.of([2.0, 0.5])])


@generates("abs real imag", COMPLEX)
def parts(make: Maker) -> Iterator[Case]:
    values = edge_values(make.dtype)
    yield from _shapes(make, [values], values.real.dtype, Tolerance(ulps=8 * (make.op == "abs")))


@generates("complex", ("f32", "f64"))
def from_parts(make: Maker) -> Iterator[Case]:
    result = np.result_type(make.dtype, np.complex64)
    yield from _shapes(make, combinations(edge_values(make.dtype), 2), result)


@generates("is_finite", FLOATS)
def is_finite(make: Maker) -> Iterator[Case]:
    yield from _shapes(make, [edge_values(make.dtype)], DTYPES["i1"])


@generates("compare", ALL)
def compare(make: Maker) -> Iterator[Case]:
    operands = combinations(edge_values(make.dtype), 2)
    directions = ["EQ", "LT", *(["NE", "LE", "GT", "GE"] if make.is_thorough else [])]
    for direction in directions:
        attributes = f"comparison_direction = #stablehlo<comparison_direction {direction}>"
        yield pointwise(make, direction, operands, DTYPES["i1"], attributes)
        # Of the total order, the specification does not say how it treats equality.
        if make.kind == "float" and direction in ("LT", "GT"):
            attributes += ", compare_type = #stablehlo<comparison_type TOTALORDER>"
            yield pointwise(make, f"total_{direction}", operands, DTYPES["i1"], attributes)


@generates("select", ALL)
def select(make: Maker) -> Iterator[Case]:
    choices = [make.edges(48), make.edges(48)]
    yield from _shapes(make, [make.random.rand(48) < 0.5, *choices])
    if make.is_thorough:
        yield make.case("scalar_condition", [np.array(False), *choices], [make.tensor(48)])


@generates("clamp", ("i32", "f32"))
def clamp_to_scalars(make: Maker) -> Iterator[Case]:
    yield make.case("scalar_bounds", [make.of(-2), make.edges(24), make.of(3)], [make.tensor(24)])
