"""Arguments, checks, custom calls, queues, probes and errors, from Python and the command line."""

import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

import stablehlo_fast as sf
from harness.command import command

ADD = """func.func @main(%a: tensor<2xbf16>, %b: tensor<2xbf16>) -> tensor<2xbf16> {
  %0 = stablehlo.add %a, %b : tensor<2xbf16>
  return %0 : tensor<2xbf16>
}"""
PAIR = np.array([1, 2], ml_dtypes.bfloat16)


def program(*lines):
    """A function of %x, a tensor<2xf32>, that returns %y. Its first op is on line 2."""
    return "\n".join(
        [
            "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {",
            *lines,
            "return %y : tensor<2xf32>",
            "}",
        ]
    )


def test_importing_the_package_does_not_import_numpy():
    code = "import sys, stablehlo_fast; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([PAIR], "takes 2 arguments, but got 1"),
        ([PAIR, PAIR[:1]], r"argument 1 is bfloat16\[1\], but must be tensor<2xbf16>"),
        ([np.ones(2), PAIR], r"argument 0 is float64\[2\], but must be tensor<2xbf16>"),
        ([[1j, 2], PAIR], r"argument 0 is complex128\[2\]"),
        ([["a", "b"], PAIR], "argument 0 is <U1"),
        ([[[1], 2], PAIR], "argument 0 is not an array"),
    ],
)
def test_wrong_arguments(arguments, cause):
    with pytest.raises(sf.Error, match=f"<string>:1:1: @main: {cause}"):
        sf.interpret(sf.parse(ADD), *arguments)


def test_python_numbers_must_fit_an_integer_type():
    module = sf.parse(ADD.replace("bf16", "ui8"))
    assert sf.interpret(module, [1, 2], [3, 4])[0].tolist() == [4, 6]
    for wrong in ([1, 256], [1, -1], [1, 0.5]):
        with pytest.raises(sf.Error, match="argument 1 is"):
            sf.interpret(module, [1, 2], wrong)


def test_python_integers_keep_all_their_digits():
    module = sf.parse(ADD.replace("bf16", "ui64"))
    assert sf.interpret(module, [1, 2**63 + 1], [0, 0])[0].tolist() == [1, 2**63 + 1]
    for wrong in ([-1, 2**63], [0.5, 2**63], [np.nan, 1], [2.0**64, 1]):
        with pytest.raises(sf.Error, match="argument 1 is"):
            sf.interpret(module, [1, 2], wrong)


def test_an_argument_of_a_type_that_numpy_lacks():
    module = sf.parse("func.func @main(%a: tensor<i3>) { return }")
    with pytest.raises(sf.Error, match=r":1:1: @main: argument 0 .* no type for i3"):
        sf.interpret(module, 1)


def test_results_belong_to_the_caller():
    x = np.ones(2, np.float32)
    (result,) = sf.interpret(
        sf.parse(program("%y = stablehlo.reverse %x, dims = [0] : tensor<2xf32>")), x
    )
    result[:] = 0
    assert x.tolist() == [1, 1]


def test_which_functions_run():
    def constant(name, value):
        return f"func.func {name} -> tensor<i8> {{ %0 = stablehlo.constant dense<{value}> : tensor<i8>\n return %0 : tensor<i8> }}\n"

    text = (
        constant("@a()", 1)
        + constant("private @b()", 2)
        + constant("@c(%x: tensor<i8>)", 3)
        + constant("@d()", 4)
    )
    assert sf.interpret(sf.parse(text)) == [1, 4]
    assert sf.interpret(sf.parse(text), function="b") == [2]
    assert sf.interpret(sf.parse(text + constant("@main()", 5))) == [5]
    with pytest.raises(sf.Error, match="no function @main to run; the module has @a, @b, @c, @d"):
        sf.interpret(sf.parse(text), function="main")
    with pytest.raises(sf.Error, match="function must be a name"):
        sf.interpret(sf.parse(text), function=sf.parse(text).functions["a"])


@pytest.mark.parametrize(
    ("check", "good", "bad"),
    [
        ("check.expect_eq %x, %y : tensor<2xf32>", 4, 4 + 2**-21),
        ("check.expect_eq_const %x, dense<[0x7FC00000, 4.0]> : tensor<2xf32>", 4, np.nan),
        ("check.expect_almost_eq %x, %y : tensor<2xf32>", 4.00009, 4.0002),
        ("check.expect_almost_eq_const %x, dense<[0x7FC00000, 4.0]> : tensor<2xf32> {tolerance = 0.5 : f64}", 4.4, 4.6),
        ("check.expect_close %x, %y, max_ulp_difference = 2 : tensor<2xf32>, tensor<2xf32>", 4 + 2 * 2**-21, 4 + 3 * 2**-21),
        ("stablehlo.custom_call @check.expect_eq(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> ()", 4, -4),
        ("stablehlo.custom_call @check.expect_close(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> ()", 4 - 3 * 2**-22, 4 - 4 * 2**-22),
        ("stablehlo.custom_call @check.expect_almost_eq(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> ()", 4.0009, 4.002),
    ],
)  # fmt: skip
def test_checks(check, good, bad):
    module = sf.parse(
        program("%y = stablehlo.constant dense<[0x7FC00000, 4.0]> : tensor<2xf32>", check)
    )
    sf.interpret(module, [np.nan, good])
    with pytest.raises(
        sf.Error, match=r":3:1: .*check\.expect.*: 1 of 2 elements differ; at \[1\] got"
    ):
        sf.interpret(module, [np.nan, bad])


SCALE = program(
    "%y = stablehlo.custom_call @scale(%x) {api_version = 4 : i32, backend_config = {factor = 3 : i32}}"
    " : (tensor<2xf32>) -> tensor<2xf32>"
)


def test_custom_call():
    calls = {"scale": lambda x, factor: x * factor}
    assert sf.interpret(sf.parse(SCALE), [1, 2], custom_calls=calls)[0].tolist() == [3, 6]


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        (None, "unknown custom call"),
        ({"scale": lambda x, factor: x[:1]}, r"result 0 of the function is float32\[1\]"),
        ({"scale": lambda x, factor: 1 / 0}, "the function raised ZeroDivisionError"),
    ],
)
def test_failing_custom_call(calls, cause):
    with pytest.raises(sf.Error, match=f":2:6: stablehlo.custom_call @scale: {cause}"):
        sf.interpret(sf.parse(SCALE), [1, 2], custom_calls=calls)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%0 = stablehlo.iota dim = 0 : tensor<1000000000x1000000000xf32>", "stablehlo.iota: .* too big for memory"),
        ("%0 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi64>) -> tensor<?xf32>", "stablehlo.dynamic_iota: .* too big for memory"),
        ('%0 = "other.op"(%x) : (tensor<2xf32>) -> tensor<2xf32>', "other.op: the interpreter does not know this op"),
        ("%0 = stablehlo.constant dense_resource<__elided__> : tensor<2xf32>", "stablehlo.constant: the elements of"),
    ],
)  # fmt: skip
def test_an_op_that_cannot_run_is_named_with_its_line(line, cause):
    size = "%n = stablehlo.constant dense<1000000000000000> : tensor<1xi64>"
    module = sf.parse(program(size, line, "%y = stablehlo.abs %x : tensor<2xf32>"))
    with pytest.raises(sf.Error, match=f":3:6: {cause}"):
        sf.interpret(module, [1, 2])


def test_endless_recursion_is_an_error():
    module = sf.parse(program("%y = func.call @main(%x) : (tensor<2xf32>) -> tensor<2xf32>"))
    with pytest.raises(sf.Error, match="nest too deeply"):
        sf.interpret(module, [1, 2])


QUEUES = """func.func @main(%pair: tuple<tensor<i8>, tensor<i8>>, %token: !stablehlo.token) -> (tuple<tensor<i8>, tensor<i8>>, !stablehlo.token) {
  %0:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<i8>, !stablehlo.token)
  %1 = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<i8>, tensor<i8>>) -> tensor<i8>
  %2 = stablehlo.add %0#0, %1 : tensor<i8>
  %3 = interpreter.probe %1, probe_id = "../second" : tensor<i8>
  check.expect_serialized_eq %1, probe_id = "../second" : tensor<i8>
  %4 = "stablehlo.outfeed"(%2, %0#1) : (tensor<i8>, !stablehlo.token) -> !stablehlo.token
  return %pair, %4 : tuple<tensor<i8>, tensor<i8>>, !stablehlo.token
}"""


def test_tuples_tokens_queues_and_probes():
    module, outfeed, probes = sf.parse(QUEUES), [], {}
    results = sf.interpret(module, (1, 2), None, infeed=[10], outfeed=outfeed, probes=probes)
    assert (results, outfeed, probes) == ([(1, 2), None], [12], {"../second": [2]})
    with pytest.raises(sf.Error, match=r"stablehlo\.infeed: the infeed queue is empty"):
        sf.interpret(module, (1, 2), None)


def test_run_reads_and_writes_arrays(tmp_path):
    np.savez(tmp_path / "in.npz", b=PAIR, a=PAIR)
    done = command("run", "-", "-o", "out.npy", "in.npz", stdin=ADD, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    done = command("run", "-", "out.npy", "out.npy", stdin=ADD, cwd=tmp_path)
    assert done.stdout == "result0: bfloat16[2]\n[4. 8.]\n"


def test_run_flattens_tuples_and_keeps_the_queues(tmp_path):
    np.savez(tmp_path / "in.npz", np.int8(1), np.int8(2))
    np.save(tmp_path / "queue.npy", np.int8(10))
    command(
        "run", "-", "in.npz", "--infeed", "queue.npy", "-o", "out.npz", stdin=QUEUES, cwd=tmp_path
    )
    with np.load(tmp_path / "out.npz") as saved:
        assert dict(saved) == {"result0": 1, "result1": 2, "outfeed0": 12, "probe_..%2Fsecond_0": 2}


def test_run_reads_raw_bytes_into_the_infeed_queue(tmp_path):
    np.savez(tmp_path / "in.npz", *PAIR.view("V2"))
    np.save(tmp_path / "queue.npy", PAIR[1, ...].view("V2"))
    text = QUEUES.replace("i8", "bf16")
    done = command("run", "-", "in.npz", "--infeed", "queue.npy", stdin=text, cwd=tmp_path)
    assert "outfeed0: bfloat16[]\n4.0\n" in done.stdout


def test_run_tells_a_failed_check_from_bad_input(tmp_path):
    text = program(
        "%y = stablehlo.abs %x : tensor<2xf32>", "check.expect_eq %x, %y : tensor<2xf32>"
    )
    np.save(tmp_path / "x.npy", np.float32([1, -2]))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-3])
    for inputs, status, cause in [
        (["x.npy"], 1, "<stdin>:3:1: check.expect_eq: 1 of 2 elements differ"),
        (["cut.npy"], 2, "cut.npy: can't read the arrays"),
        ([], 2, "@main: takes 1 array, but the inputs hold 0"),
    ]:
        done = command("run", "-", *inputs, "-o", "out.npy", stdin=text, cwd=tmp_path)
        assert done.returncode == status
        assert cause in done.stderr
    assert not (tmp_path / "out.npy").exists()
