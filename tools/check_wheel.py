"""Checks what a wheel holds, and that its installed commands and C library work.

Usage: python tools/check_wheel.py WHEEL
"""

import ctypes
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


# Relative to the package.
LIBRARIES = {"win32": "bin/stablehlo_fast.dll", "darwin": "lib/libstablehlo_fast.dylib"}
LIBRARY = LIBRARIES.get(sys.platform, "lib/libstablehlo_fast.so")
CONSTANT = """func.func @main() -> tensor<i32> {
  %0 = stablehlo.constant dense<4321> : tensor<i32>
  return %0 : tensor<i32>
}"""
# The arguments, the standard input, and a part of the output.
COMMANDS = [
    (["propagate", MODEL], "", PROPAGATED),
    (["verify", MODEL], "", "valid"),
    (["report", MODEL], "", "params['w2']"),
    (["report", MODEL, "--html", "-"], "", "</html>"),
    (["run", "-"], CONSTANT, "4321"),
]


def output_of(*arguments: str | Path, stdin: str = "") -> str:
    command = [sys.executable, "-I", "-m", "stablehlo_fast", *arguments]
    return subprocess.check_output(command, input=stdin, encoding="utf-8")


def propagated_in_c(path: Path) -> str:
    """Empty after a failure, since each function refuses the null result of the one before."""
    library = ctypes.CDLL(str(path))
    library.stablehlo_fast_text_data.restype = ctypes.c_char_p
    source = MODEL.read_bytes()
    module, propagated, text = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    library.stablehlo_fast_parse(source, ctypes.c_size_t(len(source)), None, ctypes.byref(module))
    library.stablehlo_fast_propagate(module, None, ctypes.byref(propagated))
    library.stablehlo_fast_print(propagated, 0, ctypes.byref(text))
    return (library.stablehlo_fast_text_data(text) or b"").decode()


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
    for arguments, stdin, expected in COMMANDS:
        if expected not in output_of(*arguments, stdin=stdin):
            problems.append(f"`{arguments[0]}` does not print {expected}")
    cmake_dir = Path(output_of("--cmake-dir").strip())
    if not (cmake_dir / "stablehlo_fastConfig.cmake").is_file():
        problems.append("--cmake-dir does not lead to the CMake package")
    if PROPAGATED not in propagated_in_c(cmake_dir.parents[2] / LIBRARY):
        problems.append(f"{LIBRARY} does not propagate {MODEL.name}")
    return problems


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if found := problems_of(Path(sys.argv[1])):
        sys.exit("\n".join(f"{sys.argv[1]}: {problem}" for problem in found))
