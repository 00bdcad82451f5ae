"""The folders of the core depend on one another in one direction: that of the manual's table."""

import re

from harness.samples import ROOT

CORE = ROOT / "csrc"
MANUAL = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
LAYERS = re.findall(r"(?m)^\| `(\w+)/` \|", MANUAL.partition("## The Python package")[0])


def includes():
    for path in sorted(CORE.rglob("*")):
        if path.suffix in (".cpp", ".h", ".hpp", ".def"):
            text = path.read_text(encoding="utf-8")
            for header in re.findall(r'#\s*include ["<](.*)[">]', text):
                yield path.relative_to(CORE), header


def test_the_manual_lists_every_folder():
    assert sorted(LAYERS) == sorted(path.name for path in CORE.iterdir() if path.is_dir())


def test_a_folder_includes_only_those_above_it():
    for path, header in includes():
        folder = header.partition("/")[0]
        allowed = LAYERS[: LAYERS.index(path.parts[0]) + 1]
        assert ".." not in header, path
        assert folder in allowed or folder not in LAYERS, f"{path} includes {header}"


def test_only_the_bindings_know_python():
    users = {path.parts[0] for path, header in includes() if re.match("nanobind|Python", header)}
    assert users == {"bindings"}
