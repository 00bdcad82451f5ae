"""Reads the tables of this folder: valid cases, each followed by edits that break one constraint.

    reshape (2x3xf32) -> (6xf32)
      6x => 7x ! reshape C2
      2x => ?x ! ok

An edit replaces the first `old` by `new`, or with `=>>` every one; `&&` joins edits. After `!`
stands a part of our message, or `ok`. A line that starts with `+` continues the case.

In the `ops_*.txt` tables a case is one op, in a shorthand for the generic form:

    name {attributes} (operands) -> (results) ^(arguments) -> (returned) ^...

A type such as `2xf32` is a tensor, and an operand such as `2xi64=[2 3]` is a constant. In other
tables a case is a whole module.
"""

import re
from pathlib import Path
from typing import NamedTuple

_SHORTHANDS = {
    r"\btoken\b": "!stablehlo.token",
    r"\bq\(([^)]*)\)": r"!quant.uniform<\1>",
    r"\bi\[([^\]]*)\]": r"array<i64: \1>",
    r"array<i64: >": "array<i64>",
    r"\bt\((\w*?)(i64|index): ([^)]*)\)": r"dense<\3> : tensor<\1\2>",
    r"\b(\w+)::(\w+)": r"#stablehlo<\1 \2>",
    r"#(?!stablehlo|sdy|chlo|mhlo)(\w+)<": r"#stablehlo.\1<",
    r"\bc(32|64)\b": r"complex<f\1>",
    r"xc(32|64)\b": r"xcomplex<f\1>",
    r"xq\(([^)]*)\)": r"x!quant.uniform<\1>",
}
_ARROW = re.compile(r"\(([^()]*)\) -> \(([^()]*)\)")


class Case(NamedTuple):
    name: str
    source: str  # As the table has it, after the edits.
    text: str
    reason: str | None


def mlir_agrees(table):
    """Whether MLIR gives the verdicts of this table, or of the case of this name."""
    return "stricter" not in table and "undefined" not in table


def cases():
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        expand = op_module if path.name.startswith("ops_") else str
        for line, source, reason in _rows(path):
            yield Case(f"{path.name}:{line}", source, expand(source), reason)


def _rows(path):
    lines = path.read_text().splitlines()
    base = ""
    for number, line in enumerate(lines, 1):
        if not line or line.startswith("//"):
            continue
        if line.startswith("  "):
            edits, _, reason = line.strip().rpartition(" ! ")
            yield number, _edited(base, edits), None if reason == "ok" else reason
            continue
        base = f"{base}\n{line[1:].strip()}" if line.startswith("+") else line
        if number == len(lines) or not lines[number].startswith("+"):
            yield number, base, None


def _edited(source, edits):
    for edit in edits.split(" && "):
        old, arrow, new = re.split(r" (=>>?) ?", edit, maxsplit=1)
        assert old in source, f"no {old!r} in {source!r}"
        source = source.replace(old, new, 1 if arrow == "=>" else -1)
    return source


def op_module(source):
    """Returns a module that holds the op written in shorthand."""
    source = source.replace("\n", " ")
    for pattern, spelling in _SHORTHANDS.items():
        source = re.sub(pattern, spelling, source)
    name, _, rest = source.partition(" ")
    (operands, results), *bodies = [tuple(map(_types, pair)) for pair in _ARROW.findall(rest)]
    regions = f"({', '.join(_region(*body) for body in bodies)})" if bodies else ""
    types = [type_ for type_, _ in results]
    op = f'"{name if "." in name else "stablehlo." + name}"'
    attributes = rest[: _ARROW.search(rest).start()]
    lines = _define_and_use("v", operands, op, f"{regions} {attributes}", types)
    return f"func.func @main() {{\n{lines}\nreturn\n}}"


def _types(text):
    """Splits a list of types, and pairs each with its constant value, if it has one."""
    items, depth, start = [], 0, 0
    for at, char in enumerate(text + ","):
        depth += (char == "<") - (char == ">")
        if char == "," and not depth:
            items.append(text[start:at].strip())
            start = at + 1
    pairs = (item.partition("=")[::2] for item in items if item)
    is_whole = re.compile(r"!stablehlo|tuple<|memref<|tensor<|none").match
    return [(t if is_whole(t) else f"tensor<{t}>", v.replace(" ", ", ")) for t, v in pairs]


def _define_and_use(prefix, operands, op, middle="", results=()):
    lines = [
        f"%{prefix}{i} = "
        + (f"stablehlo.constant dense<{value}> :" if value else '"test.value"() : () ->')
        + f" {type_}"
        for i, (type_, value) in enumerate(operands)
    ]
    names = ", ".join(f"%{prefix}{i}" for i in range(len(operands)))
    types = ", ".join(type_ for type_, _ in operands)
    return "\n".join([*lines, f"{op}({names}) {middle} : ({types}) -> ({', '.join(results)})"])


def _region(arguments, returned):
    header = ", ".join(f"%a{i}: {type_}" for i, (type_, _) in enumerate(arguments))
    body = _define_and_use("r", returned, '"stablehlo.return"')
    return f"{{\n^entry({header}):\n{body}\n}}"
