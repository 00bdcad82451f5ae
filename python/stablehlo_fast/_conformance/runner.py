"""Runs cases on a back end, and judges them."""

from __future__ import annotations

import time
from typing import Literal, NamedTuple

import numpy as np

from .._interpreter.fault import Mismatch
from .case import Case
from .isolation import IsolatedBackend, Reply

# From best to worst.
Status = Literal["pass", "unsupported", "wrong", "error", "crash"]


class Verdict(NamedTuple):
    case: Case
    status: Status
    message: str
    seconds: float
    # The smallest case that is known to fail in the same way, with its own message.
    reproducer: tuple[Case, str] | None
    # Why the back end is known to fail here.
    excuse: str | None = None

    @property
    def is_failure(self) -> bool:
        return self.reproducer is not None and self.excuse is None


def try_case(case: Case, backend: IsolatedBackend) -> Verdict:
    start = time.perf_counter()
    reply = backend.run(case.text, case.inputs)
    seconds = time.perf_counter() - start
    status, message = _judge(case, reply)
    reproducer = None if status in ("pass", "unsupported") else (case, message)
    if status == "wrong" and (small := _narrowed(case, reply)):
        again, its_message = _judge(small, backend.run(small.text, small.inputs))
        reproducer = (small, its_message) if again == "wrong" else reproducer
    return Verdict(case, status, message, seconds, reproducer)


def _judge(case: Case, reply: Reply) -> tuple[Status, str]:
    if reply.kind != "ran":
        return reply.kind, reply.message
    try:
        with np.errstate(all="ignore"):
            case.judge(reply.outputs)
    except Mismatch as mismatch:
        return "wrong", str(mismatch)
    return "pass", ""


def _narrowed(case: Case, reply: Reply) -> Case | None:
    """An elementwise case, cut down to its first wrong element."""
    if case.at is None or len(reply.outputs) != 1:
        return None
    actual, expected = reply.outputs[0], case.expected[0]
    if actual.shape != expected.shape or actual.dtype != expected.dtype:
        return None
    with np.errstate(all="ignore"):
        return case.at(int(np.argmin(case.tolerance.holds(actual, expected))))
