"""The ops with which a program checks its own results, and probes."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..fault import Fault, Mismatch
from ..numerics import Array, is_inexact, native, precise, same_values, ulp_distance
from ..program import Frame, Op
from ..registry import kernel
from ..values import describe, release


def _require_same_type(actual: Array, expected: Array) -> None:
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        raise Mismatch(f"got {describe(actual)}, but expected {describe(expected)}")


def first_difference(holds: Array, actual: Array, expected: Array) -> str | None:
    """Describes the elements at which `holds` is false, if there are any."""
    if holds.all():
        return None
    index = tuple(int(i) for i in np.unravel_index(np.argmin(holds), holds.shape))
    return (
        f"{holds.size - np.count_nonzero(holds)} of {holds.size} elements differ; at "
        f"{list(index)} got {native(actual)[index]!s}, but expected {native(expected)[index]!s}"
    )


def _require(holds: Array, actual: Array, expected: Array, allowance: str = "") -> None:
    if difference := first_difference(holds, actual, expected):
        raise Mismatch(difference + allowance)


def expect_equal(actual: Array, expected: Array) -> None:
    _require_same_type(actual, expected)
    _require(same_values(actual, expected), actual, expected)


def expect_almost_equal(actual: Array, expected: Array, tolerance: float) -> None:
    def near(a: Array, b: Array) -> Any:
        return same_values(a, b) | (np.abs(a - b) <= tolerance)

    if not is_inexact(actual.dtype):
        return expect_equal(actual, expected)
    _require_same_type(actual, expected)
    a, b = precise(actual), precise(expected)
    holds = near(a.real, b.real) & near(a.imag, b.imag)
    return _require(holds, actual, expected, f" within {tolerance:g}")


def expect_close(actual: Array, expected: Array, fewest: int, most: int) -> None:
    if not is_inexact(actual.dtype):
        return expect_equal(actual, expected)
    _require_same_type(actual, expected)
    steps = ulp_distance(actual, expected)
    allowance = f" at {fewest} to {most} ULPs" if fewest else f" within {most} ULPs"
    return _require((steps >= fewest) & (steps <= most), actual, expected, allowance)


def _expected(op: Op, operands: tuple[Array, ...]) -> Any:
    return operands[0] if operands else op.attributes["value"].numpy()


@kernel("check.expect_eq", "check.expect_eq_const", on_storage=True)
def check_equal(op: Op, actual: Array, *expected: Array) -> list[Any]:
    expect_equal(actual, _expected(op, expected))
    return []


@kernel("check.expect_almost_eq", "check.expect_almost_eq_const", on_storage=True)
def check_almost_equal(op: Op, actual: Array, *expected: Array) -> list[Any]:
    expect_almost_equal(actual, _expected(op, expected), op.attributes.get("tolerance", 1e-4))
    return []


@kernel("check.expect_close", on_storage=True)
def check_close(op: Op, actual: Array, expected: Array) -> list[Any]:
    fewest = op.attributes.get("min_ulp_difference", 0)
    expect_close(actual, expected, fewest, op.attributes.get("max_ulp_difference", 1))
    return []


@kernel("interpreter.probe", framed=True, on_storage=True)
def probe(op: Op, frame: Frame, x: Array) -> Array:
    frame.process.host.probes.setdefault(op.attributes["probe_id"], []).append(release(x))
    return x


@kernel("interpreter.print", on_storage=True)
def print_tensor(op: Op, x: Array) -> list[Any]:
    print(describe(x), native(x))
    return []


@kernel("check.expect_serialized_eq", framed=True, on_storage=True)
def check_probed(op: Op, frame: Frame, expected: Array) -> list[Any]:
    name, iteration = op.attributes["probe_id"], op.attributes.get("iteration", 0)
    seen = frame.process.host.probes.get(name, [])
    if not 0 <= iteration < len(seen):
        raise Fault(f'probe "{name}" has run {len(seen)} times, so it has no iteration {iteration}')
    expect_equal(seen[iteration], expected)
    return []
