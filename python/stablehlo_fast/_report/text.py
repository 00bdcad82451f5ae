"""A report as plain text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._error import printable
from .records import size_text

if TYPE_CHECKING:
    from .report import Report


def report_as_text(report: Report) -> str:
    lines = [
        f"{report.name}: an estimated {size_text(report.peak_bytes_per_device)} at the peak and "
        f"{size_text(report.traffic_bytes)} of traffic, per device"
    ]
    for finding in report.findings:
        lines += [
            f"{finding.place or 'somewhere'}: {finding.kind}, {size_text(finding.bytes)}",
            f"  {finding.message}",
            *(f"  {place}: {place.note}" for place in finding.related),
            f"  {finding.advice}",
        ]
    return "\n".join(map(printable, [*lines, *report.hints]))
