import json

from harness.command import command

PLAIN = """func.func @main(%a: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.transpose %a, dims = [0] : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
"""
INVALID = PLAIN.replace("[0]", "[1]")
TIED = r"""sdy.mesh @m = <["x"=2]>
func.func @main(%a: tensor<2xf32> {jax.buffer_donor = true}) {
  %0 = chlo.erf %a : tensor<2xf32> -> tensor<2xf32>
  %1 = stablehlo.custom_call @"fast\1B[2J"(%0) {mhlo.frontend_attributes = {}} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = chlo.erf %1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}]>]>} : tensor<2xf32> -> tensor<2xf32>
  return
}
"""


def test_a_valid_module():
    done = command("verify", "-", stdin=PLAIN)
    assert (done.returncode, done.stdout, done.stderr) == (0, "<stdin>: valid\n", "")
    verdict = json.loads(command("verify", "-", "--json", stdin=PLAIN).stdout)
    assert verdict == {"schema": 1, "valid": True, "error": None}
    assert "Nothing ties it" in command("verify", "-", "--portable", stdin=PLAIN).stdout


def test_an_invalid_module_shows_the_line_and_the_constraint():
    done = command("verify", "-", stdin=INVALID)
    assert (done.returncode, done.stdout) == (2, "")
    message, line, caret = done.stderr.splitlines()
    assert message.startswith("error: <stdin>:2:")
    assert message.endswith("permutation names dimension 1; expected one in [0, 1) (transpose C2)")
    assert "stablehlo.transpose" in line
    assert caret.strip() == "^"


def test_json_has_the_error():
    done = command("verify", "-", "--json", "--portable", stdin=INVALID)
    verdict = json.loads(done.stdout)
    assert (done.returncode, verdict["valid"], verdict["error"]["line"]) == (2, False, 2)
    assert "transpose C2" in verdict["error"]["cause"]
    assert "ties" not in verdict


def test_portable_lists_counts_and_first_lines():
    done = command("verify", "-", "--json", "--portable", stdin=TIED)
    ties = json.loads(done.stdout)["ties"]
    assert done.returncode == 0
    assert {kind: [tuple(row.values()) for row in rows] for kind, rows in ties.items()} == {
        "ops": [("sdy.mesh", 1, 1), ("chlo.erf", 2, 3)],
        "attributes": [
            ("jax.buffer_donor", 1, 2),
            ("mhlo.frontend_attributes", 1, 4),
            ("sdy.sharding", 1, 5),
        ],
        "custom_calls": [("fast\x1b[2J", 1, 4)],
    }


def test_portable_escapes_control_characters():
    shown = command("verify", "-", "--portable", stdin=TIED).stdout
    assert r"fast\x1b[2J" in shown
    assert "\x1b" not in shown
