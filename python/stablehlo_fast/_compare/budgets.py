"""Upper bounds on what a program may cost each device."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING

from .._error import Error
from .._report.records import size_text

if TYPE_CHECKING:
    from .._report.records import Place
    from .._report.report import Report

BUDGETS = {
    "max_bytes_per_device": "the estimated peak of live bytes on one device",
    "max_replicated_bytes": "the largest tensor that every device holds whole",
    "max_traffic_bytes": "the estimated traffic of one device",
}

_SIZE = re.compile(r"([0-9]{1,30}(?:\.[0-9]{1,30})?) *(?:([KMGTP])(i?)B|B?)", re.IGNORECASE)


def size_of(value: object, name: str) -> int:
    """Takes a number of bytes, or text such as `1.5 GiB` or `80GB`."""
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**128:
        return int(value)
    if isinstance(value, str) and (match := _SIZE.fullmatch(value.strip())):
        power = "KMGTP".index(match[2].upper()) + 1 if match[2] else 0
        return int(Fraction(match[1]) * (1024 if match[3] else 1000) ** power)
    raise Error(f"{name} is a size, such as 1048576, 512MiB or 80GB, not {value!r}")


def overruns(report: Report, budgets: Mapping[str, int]) -> Iterator[str]:
    for name, budget in budgets.items():
        size, detail = _measure(report, name)
        if size > budget:
            yield (
                f"{name}: {BUDGETS[name]} is {size_text(size)}, which is "
                f"{size_text(size - budget)} over the budget of {size_text(budget)}{detail}"
            )


def _measure(report: Report, name: str) -> tuple[int, str]:
    if name == "max_bytes_per_device":
        return (
            report.peak_bytes_per_device,
            f"; the peak is at {_at(report.peak.op, report.peak.place)}",
        )
    if name == "max_traffic_bytes":
        top = max(report.reshards, key=lambda reshard: reshard.total_bytes, default=None)
        detail = f"; the largest part is {_at(top.kind, top.place)}" if top else ""
        return report.traffic_bytes, detail
    largest = report.largest_replicated
    if largest is None:
        return 0, ""
    place = f" at {largest.place}" if largest.place else ""
    return largest.bytes_per_device, f"; it is {largest.name}{place}, {largest.type_text}"


def _at(what: str, place: Place | None) -> str:
    return f"the {what}" + (f" at {place}" if place else "")
