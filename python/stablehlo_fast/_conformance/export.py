"""A case as a program that checks its own results."""

from __future__ import annotations

from .._interpreter.numerics import Array, is_inexact
from .case import Case, Tolerance
from .elements import literal, type_of
from .maker import function


def self_checking(case: Case, remark: str = "") -> str:
    """`remark` becomes a comment. What goes to the outfeed is not checked."""
    lines: list[str] = []

    def constant(x: Array) -> str:
        lines.append(f"%c{len(lines)} = stablehlo.constant {literal(x)}")
        return f"%c{len(lines) - 1}"

    arguments, expected = list(case.arguments), case.expected[: case.num_results]
    if case.replicas > 1:
        arguments, expected = (
            [x[replica, ...] for replica in range(case.replicas) for x in arrays]
            for arrays in (arguments, expected)
        )
    operands = ", ".join([constant(x) for x in arguments])
    wanted = [constant(x) for x in expected]
    feeders = [
        function(
            f"private @infeed{index}",
            [],
            [f"%c = stablehlo.constant {literal(x)}"],
            [("%c", type_of(x))],
        )
        for index, x in enumerate(case.infeed)
    ]
    if case.replicas > 1 or feeders:
        settings = f"programs = [{', '.join(['[@program]'] * case.replicas)}]"
        if feeders:
            settings += f", infeed = [{', '.join(f'@infeed{n}' for n in range(len(feeders)))}]"
        call = f'"interpreter.run_parallel"({operands}) {{{settings}}}'
    else:
        call = f"func.call @program({operands})"
    signature = " -> ".join(f"({', '.join(map(type_of, side))})" for side in (arguments, expected))
    lines.append(f"%r:{len(expected)} = {call} : {signature}")
    for index, (name, x) in enumerate(zip(wanted, expected, strict=True)):
        op, settings = _check(case.tolerance, x)
        lines.append(
            f'"check.{op}"(%r#{index}, {name}){settings} : ({type_of(x)}, {type_of(x)}) -> ()'
        )
    comment = "".join(f"// {line}\n" for line in (case.name, *remark.splitlines()))
    program = case.functions.replace("@main(", "private @program(")
    return comment + "\n".join([program, *feeders, function("@main", [], lines, [])]) + "\n"


def _check(tolerance: Tolerance, expected: Array) -> tuple[str, str]:
    if is_inexact(expected.dtype) and tolerance.epsilons:
        return "expect_almost_eq", f" {{tolerance = {tolerance.absolute(expected):.17e} : f64}}"
    if is_inexact(expected.dtype) and expected.dtype.kind != "c":
        return "expect_close", f" {{max_ulp_difference = {tolerance.ulps} : ui64}}"
    return "expect_eq", ""
