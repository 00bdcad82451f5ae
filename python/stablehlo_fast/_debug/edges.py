"""`sdy.propagation_edges`: at which op, from which tensor and at which step each axis moved."""

from __future__ import annotations

import re
from collections import defaultdict

from .. import _core
from .edits import Edits, quoted
from .trace import AxisRef, Moves, Trace

_NAME = "sdy.propagation_edges"
_STEP_NUMBER = re.compile(r"\{\s*step\s*-\s*(\d+)|\"(?:[^\"\\]|\\.)*\"")  # Skips axis names.


def write_edges(before: _core.Module, after: _core.Module, trace: Trace) -> _core.Module:
    """Returns `after` with the edges of `trace`, numbered on from those in `before`."""
    history: defaultdict[int, list[Moves]] = defaultdict(list)
    numbers: defaultdict[int, list[int]] = defaultdict(list)
    for number, (op, moves, _) in enumerate(trace.steps, _next_number(before)):
        history[op].append(moves)
        numbers[op].append(number)

    edits = Edits(_NAME)
    reader = _core.Reader(after)
    templates: dict[tuple[Moves, ...], str] = {}
    for op, steps in history.items():
        key = tuple(steps)
        template = templates.get(key)
        if template is None:
            template = templates[key] = _template(steps)
        if not template:
            continue
        spelling = template.format(*numbers[op])
        if steps[0].is_function_result:  # Shardy puts those of every result on the first.
            *_, first_result, _ = reader.op(op)
            edits.on_value(first_result, spelling)
        else:
            edits.on_op(op, spelling)
    return edits.apply(after)


def _next_number(module: _core.Module) -> int:
    used = _STEP_NUMBER.findall("".join(_core.spellings(module, _NAME)))
    return max((int(number) for number in used if number), default=-1) + 1


def _template(steps: list[Moves]) -> str:
    """The attribute of one place, with a format field for the number of each step."""
    seen = set()
    spelled = []
    for index, moves in enumerate(steps):
        targets: defaultdict[tuple[AxisRef, int], list[int]] = defaultdict(list)
        for gain in moves.gains:
            if gain not in seen:
                seen.add(gain)
                targets[gain[:2]].append(gain[2])
        if entries := _entries(targets, moves.num_operands):
            literal = entries.replace("{", "{{").replace("}", "}}")
            spelled.append(f"{{{{step-{{{index}}} = [{literal}]}}}}")
    return f"#{_NAME}<[{', '.join(spelled)}]>" if spelled else ""


def _entries(targets: dict[tuple[AxisRef, int], list[int]], num_operands: int) -> str:
    def tensor(at: int) -> str:
        return f"operand-{at}" if at < num_operands else f"result-{at - num_operands}"

    return ", ".join(
        f"{{{quoted(axis.name)}{axis.suffix} = {tensor(source)} -> "
        f"[{', '.join(map(tensor, sorted(targets[axis, source])))}]}}"
        for axis, source in sorted(targets, key=lambda entry: (entry[0].order, entry[1]))
    )
