"""The `report` command and a sweep, in seconds and against one propagation by Shardy."""

from __future__ import annotations

import importlib.util
import subprocess
import sys
import timeit
from pathlib import Path

import stablehlo_fast as sf

from .race import first_call
from .workloads import text_of

_REPORTED = "transformer-512"
_SWEPT = "transformer-128"
_VARIANTS = [
    {"mesh.fsdp": 2**fsdp, "mesh.tensor": 2**tensor, "arg0": batch}
    for fsdp in range(8)
    for tensor in range(4)
    for batch in (("data", None, "tensor"), (("data", "fsdp"),))
]


def _write_models() -> None:
    for name in (_REPORTED, _SWEPT):
        Path(name).write_text(text_of(name))


def _report() -> None:
    command = [sys.executable, "-m", "stablehlo_fast", "report", _REPORTED]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


class Reports:
    def setup_cache(self) -> None:
        _write_models()

    def setup(self) -> None:
        self.module = sf.load(_SWEPT)

    def time_report_command(self) -> None:
        _report()

    def time_sweep_of_64(self) -> None:
        sf.sweep(self.module, _VARIANTS, progress=False)

    def time_why(self) -> None:
        sf.why(self.module, "arg2")


class ReportsAgainstShardy:
    """One propagation by Shardy, divided by our wall time. Higher is better."""

    unit = "times"
    timeout = 600

    def setup_cache(self) -> dict[str, float]:
        if sys.platform != "linux" or importlib.util.find_spec("jaxlib") is None:
            raise NotImplementedError("needs jaxlib and Linux")  # asv reports a skip.
        _write_models()
        return {name: first_call("shardy", text_of(name)).propagate for name in (_REPORTED, _SWEPT)}

    def track_report_command(self, shardy: dict[str, float]) -> float:
        return shardy[_REPORTED] / min(timeit.repeat(_report, number=1, repeat=3))

    def track_variant_of_a_sweep(self, shardy: dict[str, float]) -> float:
        module = sf.load(_SWEPT)
        sweeps = timeit.repeat(
            lambda: sf.sweep(module, _VARIANTS, progress=False), number=1, repeat=3
        )
        return shardy[_SWEPT] / (min(sweeps) / len(_VARIANTS))
