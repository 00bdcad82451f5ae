"""An op that looks like an earlier one is still checked for all that can differ between them."""

import pytest

import stablehlo_fast as sf

T = "tensor<4xf32>"
MESH = 'sdy.mesh @m = <["x"=2]>'
SHARDED = '{sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}]>]>}'
RULE = "{sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=4}>}"


def refusal(*lines, before=""):
    head = f"{MESH} {before} func.func @main(%a: {T}, %s: tensor<f32>) {{"
    with pytest.raises(sf.Error) as caught:
        sf.parse("\n".join([head, *lines, "return }"]))
    return caught.value.line, caught.value.cause


def test_another_body():
    def reduce(element):
        return (
            f'"stablehlo.reduce"(%a, %s) ({{ ^entry(%x: tensor<f32>, %y: tensor<{element}>):'
            " stablehlo.return %x : tensor<f32> })"
            f" {{dimensions = array<i64: 0>}} : ({T}, tensor<f32>) -> tensor<f32>"
        )

    line, cause = refusal(reduce("f32"), reduce("f32"), reduce("i32"))
    assert line == 4
    assert "reduce C6" in cause


def test_another_constant_operand():
    lines = [
        f"%c{size} = stablehlo.constant dense<{size}> : tensor<1xi64>"
        f" stablehlo.dynamic_reshape %a, %c{size} : ({T}, tensor<1xi64>) -> tensor<?xf32>"
        for size in (4, 5)
    ]
    line, cause = refusal(*lines)
    assert line == 3
    assert "dynamic_reshape C2" in cause


def test_another_callee():
    calls = [f"func.call @{name}(%a) : ({T}) -> ()" for name in "fg"]
    line, cause = refusal(*calls, before=f"func.func private @f({T}) func.func private @g()")
    assert line == 3
    assert "@g takes 0" in cause


@pytest.mark.parametrize("attribute", [SHARDED, RULE])
def test_the_same_sharding_or_rule_on_another_rank(attribute):
    line, cause = refusal(
        f"stablehlo.abs %a {attribute} : {T}", f"stablehlo.abs %s {attribute} : tensor<f32>"
    )
    assert line == 3
    assert "rank 1" in cause


def test_the_same_sharding_inside_a_manual_computation():
    line, cause = refusal(
        f"stablehlo.abs %a {SHARDED} : {T}",
        'sdy.manual_computation(%a) in_shardings=[<@m, [{}]>] out_shardings=[] manual_axes={"x"}',
        f"(%b: {T}) {{ stablehlo.abs %b {SHARDED} : {T} sdy.return }} : ({T}) -> ()",
    )
    assert line == 4
    assert "already manual" in cause


def test_the_same_sharding_in_another_module():
    function = f'func.func private @f({T} {{sdy.sharding = #sdy.sharding<@m, [{{"x"}}]>}})'
    with pytest.raises(sf.Error, match='no axis "x" in mesh @m'):
        sf.parse(f"module {{ {MESH} {function} }} module {{ sdy.mesh @m = <[]> {function} }}")
