"""Checks what a wheel holds, and that its installed copy propagates a model.

Usage: python tools/check_wheel.py WHEEL
"""

import fnmatch
import subprocess
import sys
import zipfile
from pathlib import Path

MAX_BYTES = 3_000_000
MODEL = Path(__file__).resolve().parents[1] / "examples" / "mlp.mlir"
# The model's second weight has no annotation.
PROPAGATED = '%arg1: tensor<4096x1024xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"model"}, {}]>}'
REQUIRED_FILES = [
    "py.typed",
    "_core.pyi",
    "include/stablehlo_fast.h",
    "include/stablehlo_fast.hpp",
    "lib/*stablehlo_fast.*",
    "lib/cmake/stablehlo_fast/stablehlo_fastConfig.cmake",
]


def output_of(*arguments: str | Path) -> str:
    return subprocess.check_output(
        [sys.executable, "-I", "-m", "stablehlo_fast", *arguments], text=True
    )


def problems_of(wheel: Path) -> list[str]:
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    problems = [
        f"it lacks {pattern}"
        for pattern in REQUIRED_FILES
        if not fnmatch.filter(names, f"stablehlo_fast/{pattern}")
    ]
    if wheel.stat().st_size >= MAX_BYTES:
        problems.append(f"it has {wheel.stat().st_size:,} bytes, not under {MAX_BYTES:,}")
    if PROPAGATED not in output_of("propagate", MODEL):
        problems.append(f"it does not propagate {MODEL.name}")
    if not Path(output_of("--cmake-dir").strip(), "stablehlo_fastConfig.cmake").is_file():
        problems.append("--cmake-dir does not lead to the CMake package")
    return problems


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if found := problems_of(Path(sys.argv[1])):
        sys.exit("\n".join(f"{sys.argv[1]}: {problem}" for problem in found))
