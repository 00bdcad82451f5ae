"""The debug attributes where Shardy has no single answer. The rest is in files/debug."""

import pickle
import re
from pathlib import Path

import pytest

import stablehlo_fast as sf
from differential.generator import random_program

BOTH = {"debug_sharding_origins": True, "debug_propagation_edge_sharding": True}
MESH = 'sdy.mesh @m = <["x"=4, "y"=3]>\n'


def sharded(dims):
    return f"{{sdy.sharding = #sdy.sharding<@m, [{dims}]>}}"


def debugged(text):
    return sf.aggressive_propagate(sf.parse(MESH + text), **BOTH)


def origins(module, name):
    return [op.attributes["sdy.sharding_origins"] for op in module.operation.walk(name)]


def step_numbers(module):
    return sorted(map(int, re.findall(r"step-(\d+)", str(module))))


@pytest.mark.parametrize("major", [0, 1])
def test_merged_axis_has_the_origin_of_its_major_part(major):
    parts = [sharded('{"x":(1)2}, {?}'), sharded('{?}, {"x":(2)2}')]
    module = debugged(f"""
func.func @main(%a: tensor<2x4xf32> {parts[major]}, %b: tensor<2x4xf32> {parts[1 - major]}) -> tensor<8xf32> {{
  %0 = stablehlo.add %a, %b : tensor<2x4xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x4xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}}""")
    assert origins(module, "stablehlo.reshape") == [({"x": f"input: {major}"},)]


def test_dead_op_takes_its_attributes_along():
    module = debugged(f"""
func.func @main(%a: tensor<8xf32> {sharded('{"x"}')}, %b: tensor<8xf32>) -> tensor<8xf32> {{
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  %dead = stablehlo.abs %0 : tensor<8xf32>
  return %b : tensor<8xf32>
}}""")
    main = module.functions["main"]
    assert len(main.body.operations) == 1
    assert main.arguments[1].attributes["sdy.sharding_origins"] == {"x": "input: 0"}
    assert step_numbers(module) == [1]


def test_group_with_a_conflict():
    module = debugged(f"""
func.func @main(%a: tensor<12xf32> {sharded('{"x"}')}, %b: tensor<12xf32> {sharded('{"y"}')}) {{
  sdy.sharding_group %a group_id=0 : tensor<12xf32>
  sdy.sharding_group %b group_id=0 : tensor<12xf32>
  return
}}""")
    first, copied = module.operation.walk("sdy.sharding_constraint")
    assert first.attributes["sdy.sharding_origins"] == {"y": "input: 1"}
    assert not copied.attributes
    assert "sdy.sharding_origin_name" not in str(module)


def test_declaration():
    module = debugged(f"""
func.func @main() {{ return }}
func.func private @outside(tensor<8xf32> {sharded('{"x"}')}) -> (tensor<8xf32> {sharded('{"x"}')})
""")
    [argument] = module.functions["outside"].arguments
    assert argument.attributes["sdy.sharding_origins"] == {"x": "self"}


def test_overflow_before_two_more_factors():
    module = debugged(f"""
func.func @main(%a: tensor<24xf32> {sharded('{"x"}')}) -> tensor<6x2x2xf32> {{
  %0 = stablehlo.reshape %a : (tensor<24xf32>) -> tensor<6x2x2xf32>
  return %0 : tensor<6x2x2xf32>
}}""")
    assert origins(module, "stablehlo.reshape") == [({"x:(1)2": "input: 0"},)]


def shardings(module):
    return [value.sharding for op in module.operation.walk() for value in op.results]


@pytest.mark.parametrize("seed", range(100))
def test_debugging_changes_no_sharding(seed):
    passes = "sdy-import-pipeline,sdy-user-priority-propagate"
    options = "{debug-sharding-origins=true debug-propagation-edge-sharding=true}"
    module = sf.parse(str(random_program(seed)))
    try:
        plain = module.run(passes)
    except sf.Error as error:
        with pytest.raises(sf.Error, match=re.escape(error.cause)):
            module.run(passes + options)
    else:
        assert shardings(module.run(passes + options)) == shardings(plain)


def test_sunk_attributes_are_read_back():
    """Shardy can't read the empty attribute that it prints for the loop's untouched value."""
    text = (
        Path(__file__).parents[1] / "files/debug/loop_keeps_attributes_when_edges_sink.mlir"
    ).read_text()
    module = sf.propagate(sf.parse(text), **BOTH)
    assert "#sdy.propagation_edges<[]>" in str(module)
    assert str(sf.parse(str(module))) == str(pickle.loads(pickle.dumps(module))) == str(module)


def test_edges_of_an_edge_op_refer_to_its_sources():
    text = f"""{MESH}
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32> {sharded('{"x"}')}, %i: tensor<i32>) {{
  %0 = "stablehlo.case"(%i) ({{ stablehlo.return %a : tensor<8xf32> }}, {{ stablehlo.return %b : tensor<8xf32> }}) : (tensor<i32>) -> tensor<8xf32>
  %1 = sdy.data_flow_edge %0 {{sdy.propagation_edges = #sdy.propagation_edges<[{{step-0 = [{{"x" = operand-1 -> [operand-0]}}]}}]>}} : tensor<8xf32>
  return
}}"""
    assert step_numbers(sf.parse(text)) == [0]
    with pytest.raises(sf.Error, match="no value that the propagation edges name has a sharding"):
        sf.parse(text.replace("operand-1", "operand-2"))
