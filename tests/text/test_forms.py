"""The inputs in tests/files/text, whose pretty form test_files.py checks, in their other forms."""

import random
import struct
from pathlib import Path

import pytest

import stablehlo_fast as sf

FILES = sorted((Path(__file__).parents[1] / "files" / "text").glob("*.mlir"))
FORMS = [{"generic": g, "locations": loc} for g in (False, True) for loc in (False, True)]
BYTE_FLOATS = "E3M4 E4M3 E4M3FN E4M3FNUZ E4M3B11FNUZ E5M2 E5M2FNUZ E5M3FNU E8M0FNU"
FLOATS = {"f4E2M1FN": 4, "f6E2M3FN": 6, "f6E3M2FN": 6, "bf16": 16, "f16": 16, "tf32": 19}
FLOATS |= {"f32": 32, "f64": 64} | {f"f8{name}": 8 for name in BYTE_FLOATS.split()}


@pytest.fixture(params=FILES, ids=lambda path: path.stem)
def text(request):
    return request.param.read_text(encoding="utf-8")


def parse(text):
    return sf.parse(text, file="-")  # The name that MLIR gives a string.


@pytest.mark.parametrize("form", FORMS[1:], ids=str)
def test_form_is_mlirs(text, form, oracle):
    assert parse(text).to_text(**form) == oracle.run(text, **form)


@pytest.mark.parametrize("form", FORMS, ids=str)
def test_form_is_read_back(text, form):
    module = parse(text)
    again = parse(module.to_text(**form))
    assert again.to_text(**form) == module.to_text(**form)
    assert str(again) == str(module)


def test_line_endings_and_tabs_change_nothing(text):
    assert str(parse(text.replace("\n", "\r\n").replace("\n  ", "\n\t"))) == str(parse(text))


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_cached_lines_give_what_the_full_parser_gives(text, form, ending):
    lines = parse(text).to_text(**form).splitlines()
    cached = ending.join(lines + [""] * 64)
    commented = ending.join(f"{line} //" for line in lines)  # Such a line is never cached.
    assert parse(cached).to_text(**FORMS[-1]) == parse(commented).to_text(**FORMS[-1])


def test_text_cut_off_anywhere_is_read_or_refused(text):
    refusals = 0
    for end in range(1, len(text), 7):
        try:
            str(parse(text[:end]))
        except sf.Error:
            refusals += 1
    assert refusals > len(text) // 14


@pytest.mark.parametrize("name", FLOATS)
def test_floats_are_rounded_and_spelled_as_in_mlir(name, oracle):
    rng = random.Random(name)
    width = FLOATS[name]
    patterns = range(2**width) if width <= 8 else [rng.getrandbits(width) for _ in range(1000)]
    singles = struct.unpack("200f", struct.pack("200I", *rng.sample(range(0x7F000000), 200)))
    values = [*singles, *(rng.uniform(0, 2) * 10 ** rng.randint(-9, 9) for _ in range(500))]
    values += [step / 64 for step in range(512)]  # Many are halfway between two neighbours.
    literals = [*map(hex, patterns), *(f"{value:.{rng.choice([6, 17])}e}" for value in values)]
    text = "\n".join(f'"a.b"() {{a = {literal} : {name}}} : () -> ()' for literal in literals)
    assert str(parse(text)) == oracle.run(text)


def test_a_dialect_body_with_two_bracketed_parts_stays_readable():
    op = '"a.b"() : () -> !a<b<c>, d<e>>'
    assert op in str(parse(op))


def test_only_the_resources_in_use_are_printed():
    op = '"a.b"() {a = dense_resource<w> : tensor<i8>, b = dense_resource<__elided__> : tensor<i8>}'
    module = parse(f"""{op} : () -> ()
    {{-#
      dialect_resources: {{ builtin: {{ unused: "0x0100000001", w: "0x01000000ab" }} }},
      external_resources: {{ tool: {{ verbose: true }} }}
    #-}}""")
    assert str(module) == (
        f"module {{\n  {op} : () -> ()\n}}\n\n"
        '{-#\n  dialect_resources: {\n    builtin: {\n      w: "0x01000000AB"\n    }\n  }\n#-}\n'
    )


MHLO = """func.func @main(%a: tensor<2xf32>, %t: !stablehlo.token) {
  %0 = mhlo.constant {a.b} dense<1.0> : tensor<2xf32>
  %1 = mhlo.add_dependency %0, %t : (tensor<2xf32>, !stablehlo.token) -> tensor<2xf32>
  %2 = mhlo.bitcast %1 : (tensor<2xf32>) -> tensor<1x2xf32>
  %3 = mhlo.constant dense<0.0> : tensor<f32>
  %4:2 = mhlo.scan(%a) inits (%3) dimension=0 attributes {is_reverse = true} {
  ^bb0(%input: tensor<f32>, %carry: tensor<f32>):
    mhlo.return %input, %carry : tensor<f32>, tensor<f32>
  } : (tensor<2xf32>, tensor<f32>) -> (tensor<2xf32>, tensor<f32>)
  return
}"""


def test_mhlo_ops_of_xla_dumps_are_read_as_unknown_ops(oracle):
    printed = str(parse(MHLO))
    assert '%3 = "mhlo.constant"() {value = dense<0.0' in printed
    assert oracle.run(printed) == oracle.run(MHLO)


def test_a_quantized_sdy_constant_keeps_its_type(oracle):
    quantized = "tensor<!quant.uniform<i8:f32, 0.5>>"
    text = f"%0 = sdy.constant() {{value = dense<1> : tensor<i8>}} : () -> {quantized}"
    assert str(parse(text)) == oracle.run(text)


def test_ops_of_the_reference_interpreter_are_read_as_unknown_ops():
    module = parse("""func.func @main(%a: tensor<f64>) {
      check.expect_eq %a, %a : tensor<f64>
      check.expect_almost_eq_const %a, dense<5.0> : tensor<f64> {tolerance = 0.5 : f64}
      check.expect_close %a, %a, max_ulp_difference = 3 : tensor<f64>, tensor<f64>
      %0 = interpreter.probe %a, probe_id = "p" : tensor<f64>
      return
    }""")
    assert [line.strip() for line in str(module).replace("tensor<f64>", "T").splitlines()[2:6]] == [
        '"check.expect_eq"(%arg0, %arg0) : (T, T) -> ()',
        '"check.expect_almost_eq_const"(%arg0) '
        "{tolerance = 5.000000e-01 : f64, value = dense<5.000000e+00> : T} : (T) -> ()",
        '"check.expect_close"(%arg0, %arg0) {max_ulp_difference = 3 : i64} : (T, T) -> ()',
        '%0 = "interpreter.probe"(%arg0) {probe_id = "p"} : (T) -> T',
    ]
