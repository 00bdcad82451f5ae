import pickle

import pytest

import stablehlo_fast as sf
from harness.samples import SMALL


def refusal(text, **settings):
    with pytest.raises(sf.Error) as raised:
        sf.parse(text, **settings)
    return raised.value


def test_has_its_place_and_shows_the_line_with_a_caret():
    error = refusal(SMALL.replace("abs %arg0", "abs %missing"), file="model.mlir")
    assert (error.file, error.line, error.column) == ("model.mlir", 4, 24)
    assert "%missing" in error.cause
    assert str(error).splitlines() == [
        f"model.mlir:4:24: {error.cause}",
        "      %0 = stablehlo.abs %missing : tensor<8x8xf32>",
        "                         ^",
    ]


def test_a_long_line_is_trimmed_around_the_caret():
    padding = '{a = "' + "é" * 500_000 + '"}'
    error = refusal(f'"t.op"() {padding} : () -> () ? "t.op"() {padding} : () -> ()')
    _, shown, caret = str(error).splitlines()
    assert len(shown) < 140
    assert shown.startswith("  ...") and shown.endswith("...")
    assert shown[caret.index("^")] == "?"


def test_control_characters_are_escaped():
    error = refusal('"t.op"() {a = "\x1b[2J\u009b"} : () -> () ?', file="a\x1b]0;b\nc")
    assert all(line.isprintable() for line in str(error).split("\n"))
    assert str(error).startswith(r"a\x1b]0;b\nc:1:")


def test_pickles_whole():
    error = refusal(SMALL.replace('{"x"}', '{"w"}'))
    copy = pickle.loads(pickle.dumps(error))
    assert type(copy) is sf.Error
    assert (vars(copy), str(copy)) == (vars(error), str(error))
    assert copy.line == 3


def test_a_pass_places_its_error_in_the_source():
    module = sf.parse(SMALL.replace("8x8", "?x8"), file="dynamic.mlir")
    with pytest.raises(sf.Error) as raised:
        sf.propagate(module)
    assert (raised.value.file, raised.value.line) == ("dynamic.mlir", 4)


def test_a_lone_surrogate_is_refused():
    assert refusal("\n// \ud800").line == 2


def test_a_wrong_type_is_a_type_error():
    with pytest.raises(TypeError, match="str or bytes"):
        sf.parse(None)
    with pytest.raises(TypeError, match="Module"):
        sf.propagate(SMALL)
    with pytest.raises(TypeError, match="commas between passes, not list"):
        sf.parse(SMALL).run(["symbol-dce"])
    with pytest.raises(TypeError, match="must be a Limits, not dict"):
        sf.parse(SMALL, limits={"rank": 8})
    with pytest.raises(TypeError, match="file must be a str"):
        sf.parse(SMALL, file=None)
