"""A report as sections of `key: value`, with no line numbers, so that moving code changes none.

Snapshots hold these strings, so their spelling is fixed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from .._report.records import spec_text, type_text

Json = Mapping[str, Any]
Sections = dict[str, dict[str, str]]


@dataclass(frozen=True, slots=True)
class Summary:
    """`notes` has, for a section and a key, what helps to find it. They are never compared."""

    sections: Sections = field(default_factory=dict)
    notes: dict[tuple[str, str], str] = field(default_factory=dict)


def summarize(report: Json) -> Summary:
    """Takes a report's JSON. What the report lacks, the summary lacks too."""
    summary = Summary()
    if "meshes" in report:
        summary.sections["meshes"] = {
            name: ", ".join(f"{axis}={size}" for axis, size in shape.items())
            for name, shape in report["meshes"].items()
            if shape
        }
    for section in ("inputs", "outputs"):
        summary.sections[section] = {
            str(tensor["name"]): f"{_type(tensor)} {_spec(tensor)}" for tensor in report[section]
        }
    _add_findings(summary, report["findings"])
    _add_reshards(summary, report["reshards"])
    if "intermediates" in report:
        _add_intermediates(summary, report["intermediates"])
    return summary


def _type(tensor: Json) -> str:
    return type_text(tensor["dtype"], tensor["shape"])


def place_text(entry: Json) -> str:
    return f"{entry['file']}:{entry['line']}" if entry.get("file") else ""


def exact_size(size: int) -> str:
    """In the largest unit that divides it."""
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size % 1024 or not size:
            return f"{size} {unit}"
        size //= 1024
    return f"{size} TiB"


def _spec(tensor: Json) -> str:
    return spec_text(tuple(map(tuple, tensor["spec"])))


def _add_findings(summary: Summary, findings: Iterable[Json]) -> None:
    counts: Counter[str] = Counter()
    for finding in findings:
        counts[kind := str(finding["kind"])] += 1
        note = ": ".join(filter(None, (place_text(finding), finding["message"])))
        known = summary.notes.get(("findings", kind))
        summary.notes["findings", kind] = f"{known}\n{note}" if known else note
    summary.sections["findings"] = {kind: str(counts[kind]) for kind in sorted(counts)}


def _add_reshards(summary: Summary, reshards: Iterable[Json]) -> None:
    counts: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for reshard in reshards:
        key = f"{reshard['kind']} over {', '.join(reshard['axes']) or 'devices'}"
        key += f" of {reshard['tensor']}" if reshard.get("tensor") else ""
        counts[key][reshard["bytes"]] += reshard["count"]
        if place := place_text(reshard):
            summary.notes.setdefault(("reshards", key), f"at {place}")
    summary.sections["reshards"] = {
        key: " + ".join(f"{n} x {exact_size(size)}" for size, n in sorted(counts[key].items()))
        for key in sorted(counts)
    }


def _add_intermediates(summary: Summary, tensors: Iterable[Json]) -> None:
    specs: defaultdict[str, set[str]] = defaultdict(set)
    for tensor in tensors:
        specs[key := f"{tensor['name']} {_type(tensor)}"].add(_spec(tensor))
        if place := place_text(tensor):
            summary.notes.setdefault(("intermediates", key), f"at {place}")
    summary.sections["intermediates"] = {key: " or ".join(sorted(specs[key])) for key in specs}
