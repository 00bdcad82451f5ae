"""Nothing public disappears or changes; see docs/stability.md."""

from pathlib import Path

import pytest

from .python_surface import call_facts
from .surface import surface

LISTING = Path(__file__).with_name("surface.txt")


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return surface(tmp_path_factory.mktemp("surface"))


def listed():
    return set(LISTING.read_text(encoding="utf-8").splitlines())


def test_all_that_was_promised_still_holds(current):
    broken = sorted(listed() - current)
    assert not broken, "users rely on these, which are gone or changed:\n" + "\n".join(broken)


def test_all_that_is_public_is_listed(current, request):
    if request.config.getoption("--update"):  # It only ever adds.
        LISTING.write_text("\n".join(sorted(listed() | current)) + "\n", encoding="utf-8")
    new = sorted(current - listed())
    assert not new, "to promise these, run `tools/test tests/stability --update`:\n" + "\n".join(
        new
    )


@pytest.mark.parametrize(
    ("parameters", "compatible"),
    [
        ("a: int, b: int = 1, *, new: int = 0, c: int = 2", True),
        ("a: int, b: int = 1, new: int = 0, *, c: int = 2", True),
        ("a: int, new: int = 0, b: int = 1, *, c: int = 2", False),
        ("a: int, b: int = 1, *, c: int = 2, new: int", False),
        ("a: int, b: int = 0, *, c: int = 2", False),
        ("a: int, *, b: int = 1, c: int = 2", False),
        ("a: str, b: int = 1, *, c: int = 2", False),
        ("a: int, b: int = 1", False),
    ],
)
def test_only_a_compatible_signature_keeps_its_lines(parameters, compatible):
    def facts(text):
        scope = {}
        exec(f"def f({text}) -> None: ...", scope)
        return set(call_facts("f", scope["f"]))

    assert (facts("a: int, b: int = 1, *, c: int = 2") <= facts(parameters)) == compatible
