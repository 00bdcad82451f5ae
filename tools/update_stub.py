"""Writes `_core.pyi` from the built extension; with --check, fails if it is out of date."""

import argparse
import difflib
import sys
from pathlib import Path

from nanobind.stubgen import StubGen

from stablehlo_fast import _core

STUB = Path(__file__).parents[1] / "python" / "stablehlo_fast" / "_core.pyi"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    generator = StubGen(_core, quiet=True)
    generator.put(_core)
    fresh = generator.get()
    if not parser.parse_args().check:
        STUB.write_text(fresh, encoding="utf-8", newline="\n")
        return 0
    committed = STUB.read_text(encoding="utf-8")
    if committed == fresh:
        return 0
    sys.stdout.writelines(difflib.unified_diff(committed.splitlines(True), fresh.splitlines(True)))
    print(f"{STUB.name} is out of date: run python tools/update_stub.py")
    return 1


if __name__ == "__main__":
    sys.exit(main())
