"""Runs each tests/files/**/NAME.mlir, whose first line is `// PASSES: ...`.

The whole output must equal NAME.expected, which `tools/test tests/propagation --update` records from
Shardy, never from us. A file named fail_NAME.mlir is one that Shardy refuses; its `// ERROR: ...`
line holds a part of our message.
"""

import re
from pathlib import Path

import pytest

import stablehlo_fast as sf

ROOT = Path(__file__).parents[1] / "files"
ACCEPTED = sorted(path for path in ROOT.rglob("*.mlir") if not path.name.startswith("fail_"))
REFUSED = sorted(ROOT.rglob("fail_*.mlir"))


def each(paths):
    names = [path.relative_to(ROOT).with_suffix("").as_posix() for path in paths]
    return pytest.mark.parametrize("path", paths, ids=names)


def read(path):
    return path.read_text(encoding="utf-8")


def directive(path, name):
    line = re.search(rf"^// {name}:(.*)", read(path), re.MULTILINE)
    assert line, f"{path} has no `// {name}:` line"
    return line[1].strip()


def our_output(path):
    module = sf.parse(read(path))
    passes = directive(path, "PASSES")
    return str(module.run(passes) if passes else module)


@each(ACCEPTED)
def test_recording_is_shardys(path, oracle, pytestconfig):
    output = oracle.run(read(path), directive(path, "PASSES"))
    recording = path.with_suffix(".expected")
    if pytestconfig.getoption("update"):
        recording.write_text(output, encoding="utf-8")
    assert read(recording) == output


@each(ACCEPTED)
def test_output(path):
    assert our_output(path) == read(path.with_suffix(".expected"))


@each(REFUSED)
def test_shardy_refuses(path, oracle):
    assert oracle.outcome(read(path), directive(path, "PASSES")).kind == "refused"


@each(REFUSED)
def test_refusal(path):
    with pytest.raises(sf.Error, match=re.escape(directive(path, "ERROR"))):
        our_output(path)
