"""`str(module)` is written in place. It must be a string like any other, however it comes about."""

import sys

import pytest

import stablehlo_fast as sf


def module_with(attribute, copies=1):
    return f"#a = {attribute}\n" + '"a.b"() {a = #a} : () -> ()\n' * copies


@pytest.mark.parametrize(
    ("attribute", "copies"),
    [
        pytest.param('"plain"', 1, id="fits"),
        pytest.param('"' + "x" * 5000 + '"', 300, id="outgrows its room"),
        pytest.param('#a.b<"café">', 1, id="not ASCII"),
        pytest.param('#a.b<"' + "é" * 5000 + '">', 300, id="both"),
    ],
)
def test_it_equals_a_string_that_python_made(attribute, copies):
    printed = str(sf.parse(module_with(attribute, copies)))
    line = f'  "a.b"() {{a = {attribute}}} : () -> ()\n'
    expected = "module {\n" + line * copies + "}\n"
    assert printed == expected
    assert hash(printed) == hash(expected)
    assert printed.isascii() == attribute.isascii()
    assert sys.getsizeof(printed) == sys.getsizeof(expected)
