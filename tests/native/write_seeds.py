"""Gathers the project's own test inputs into a folder, for the native tests and the fuzzers."""

import shutil
import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
RANDOM_PROGRAMS = 150


def seeds():
    sys.path.insert(0, str(TESTS))
    from differential.generator import random_program
    from verify.tables import cases

    for pattern in ("**/*.mlir", "files/debug/*.expected", "native/findings/*"):
        yield from (path.read_bytes() for path in sorted(TESTS.glob(pattern)))
    yield from (case.text.encode() for case in cases() if case.reason is None)
    yield from (str(random_program(seed)).encode() for seed in range(RANDOM_PROGRAMS))


def main(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds()):
        (folder / f"{number:04}.mlir").write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
