"""The cases of the suite."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from .._error import Error, did_you_mean
from . import programs  # noqa: F401  Fills the table of generators.
from .case import Case
from .elements import ALL, QUANTIZED
from .maker import GENERATORS, Maker

OPS = sorted(GENERATORS)
TYPES = ALL + QUANTIZED


def types_of(op: str) -> list[str]:
    return [type for type in TYPES if any(type in types for types, _ in GENERATORS.get(op, ()))]


def generate(ops: Collection[str] = (), types: Collection[str] = ()) -> list[Case]:
    """The cases of the given ops on the given element types. None given means all."""
    ops = [op.removeprefix("stablehlo.") for op in ops]
    _require_known("op", ops, OPS)
    _require_known("type", types, TYPES)
    with np.errstate(all="ignore"):
        return [
            case
            for op in OPS
            if op in ops or not ops
            for type in TYPES
            if type in types or not types
            for accepted, generator in GENERATORS[op]
            if type in accepted
            for case in generator(Maker(op, type))
        ]


def _require_known(what: str, names: Collection[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise Error(f"the suite has no {what} '{name}'{did_you_mean(name, known)}")
