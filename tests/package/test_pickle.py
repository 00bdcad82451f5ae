import copy
import pickle
import struct

import pytest

import stablehlo_fast as sf
from harness.samples import CONFLICTS, MLP, SMALL
from stablehlo_fast import _core


def through_pickle(module):
    return pickle.loads(pickle.dumps(module))


def users(module):
    """Each value's users, in the order of its use list."""
    ops = list(module.operation.walk())
    position = {op: index for index, op in enumerate(ops)}
    return [[position[user] for user in value.users] for op in ops for value in op.operands]


def test_the_pipeline_can_be_pickled_between_any_two_passes():
    names = [each.name for each in _core.propagation_pipeline(False)]
    module = restored = sf.parse(CONFLICTS)
    for name in names:
        module, restored = module.run(name), through_pickle(restored.run(name))
        assert users(restored) == users(module), name
    whole = sf.parse(CONFLICTS).run(",".join(names))
    assert restored.to_text(locations=True) == whole.to_text(locations=True)


def test_keeps_locations_and_positions():
    module = sf.propagate(sf.load(MLP))
    restored = through_pickle(through_pickle(module))
    assert restored.to_text(locations=True) == module.to_text(locations=True)
    positions = [[op.position for op in each.operation.walk()] for each in (module, restored)]
    assert positions[0] == positions[1]


def test_an_error_after_a_pickle_points_into_the_original_text():
    module = sf.parse("\n\n" + SMALL.replace("8x8", "?x8"), file="dynamic.mlir")
    messages = []
    for each in (module, through_pickle(module)):
        with pytest.raises(sf.Error, match=r"dynamic\.mlir:6:") as raised:
            sf.propagate(each)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]


def test_keeps_the_limits():
    module = through_pickle(sf.parse(CONFLICTS, limits=sf.Limits(expanded_ops=1)))
    with pytest.raises(sf.Error, match="expanded_ops"):
        sf.propagate(module)


def test_reads_format_1():
    source = "func.func @main(%a: f32) -> (f32, f32) {\n  return %a, %a : f32, f32\n}"
    text = b"""
"builtin.module"() ({
  "func.func"() <{function_type = (f32) -> (f32, f32), sym_name = "main"}> ({
  ^bb0(%a: f32 loc("x")):
    "func.return"(%a, %a) : (f32, f32) -> () loc(unknown)
  }) : () -> () loc(unknown)
}) : () -> () loc(unknown)"""
    state = {
        "version": 1,
        "text": text,
        "file": "old.mlir",
        "source": source.encode(),
        "sites": struct.pack("<8I", 0, 0, 0, 0, 16, 1, 43, 0),
        "use_order": struct.pack("<2I", 1, 0),
        "limits": {"rank": 7},
    }
    module = sf.Module.__new__(sf.Module)
    module.__setstate__(state)
    assert str(module) == str(sf.parse(source))
    main = module.functions["main"]
    assert main.arguments[0].location.name == "x"
    assert str(main.body.operations[0].position) == "old.mlir:2:3"
    assert module.__getstate__()["use_order"] == state["use_order"]


def test_a_copy_is_the_module_itself():
    module = sf.parse(SMALL)
    assert copy.copy(module) is copy.deepcopy(module) is module


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 1000}, "upgrade"),
        ({"use_order": b""}, "damaged"),
        ({"use_order": b"\xff" * 8}, "damaged"),
        ({"sites": b""}, "damaged"),
    ],
)
def test_an_unreadable_state_is_refused(change, message):
    state = sf.parse(SMALL).__getstate__() | change
    with pytest.raises(sf.Error, match=message):
        sf.Module.__new__(sf.Module).__setstate__(state)
