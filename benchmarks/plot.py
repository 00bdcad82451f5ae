"""The picture of a race: time against model size."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .race import Cost


def plot(points: Sequence[tuple[int, Cost, Cost]], path: Path) -> None:
    """Each point is a number of ops, Shardy's cost and ours."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", yscale="log", xlabel="ops", ylabel="milliseconds")
    ops, *sides = zip(*sorted(points), strict=True)
    for name, color, costs in zip(("Shardy", "stablehlo_fast"), ("C1", "C0"), sides, strict=True):
        text = [cost.text * 1e3 for cost in costs]
        pipeline = [cost.propagate * 1e3 for cost in costs]
        axes.plot(
            ops, text, "o--", color=color, fillstyle="none", label=f"{name}: text in, text out"
        )
        axes.plot(ops, pipeline, "o-", color=color, label=f"{name}: the pipeline")
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)
