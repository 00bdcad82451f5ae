"""The read-only views of `stablehlo_fast.ir`."""

import gc
import math
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

import stablehlo_fast as sf
from stablehlo_fast import ir

TEXT = """\
module @step attributes {mhlo.num_partitions = 8 : i32} {
  sdy.mesh @mesh = <["data"=2, "model"=4]>
  func.func @main(%x: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {"model":(2)2, ?}p1], replicated={"model":(1)2}>} loc("x"),
                  %w: tensor<16x4xf32> {tf.aliasing_output = 0 : i32} loc("params['w']")) -> (tensor<8x4xf32> {jax.result_info = "y"}) {
    %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<8x16xf32>, tensor<16x4xf32>) -> tensor<8x4xf32> loc(#dot)
    %1 = stablehlo.while(%i = %0) : tensor<8x4xf32> attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"data"}, {}]>]>}
    cond {
      %go = stablehlo.constant dense<false> : tensor<i1>
      stablehlo.return %go : tensor<i1>
    } do {
      %2 = stablehlo.add %i, %i : tensor<8x4xf32>
      stablehlo.return %2 : tensor<8x4xf32>
    }
    %3 = call @external(%1) : (tensor<8x4xf32>) -> tensor<8x4xf32>
    return %3 : tensor<8x4xf32>
  }
  func.func private @external(tensor<8x4xf32>) -> tensor<8x4xf32>
}
#inner = loc("layer"("model.py":18:9 to :14))
#outer = loc("step"("train.py":40:4))
#dot = loc("dot_general:"("jit(step)/dot_general"(callsite(#inner at #outer))))
"""


@pytest.fixture(scope="module")
def module():
    return sf.parse(TEXT, file="step.mlir")


def only(module, name):
    [op] = module.operation.walk(name)
    return op


def op_with(suffix, after=""):
    return only(sf.parse(f'"user.op"() {suffix}\n{after}'), "user.op")


def attribute(text, after=""):
    return op_with(f"{{a = {text}}} : () -> ()", after).attributes["a"]


def test_functions(module):
    main, external = module.functions.values()
    assert (main.name, main.is_public) == ("main", True)
    assert (external.name, external.is_public, external.body) == ("external", False, None)
    assert external.operation.regions == ((),)
    assert [value.type.shape for value in external.arguments] == [(8, 4)]
    assert main.body.arguments == main.arguments
    assert [value.attributes for value in main.arguments] == [{}, {"tf.aliasing_output": 0}]
    assert main.results[0].attributes == {"jax.result_info": "y"}
    assert main.operation.results == ()
    assert main.operation.parent == module.operation
    assert module.operation.parent is None
    assert module.operation.attributes == {"mhlo.num_partitions": 8, "sym_name": "step"}


def test_walk_is_in_text_order(module):
    names = [op.name.partition(".")[2] for op in module.functions["main"].operation.walk()]
    assert " ".join(names) == "dot_general while constant return add return call return"


def test_values_link_ops(module):
    dot, loop, call, _ = module.functions["main"].body.operations
    [condition], [body] = loop.regions
    add = body.operations[0]
    [carried] = body.arguments
    assert loop.operands == dot.results
    assert add.operands == (carried, carried)
    assert (carried.owner, carried.is_argument, carried.index) == (loop, True, 0)
    assert carried.users == (add,)
    assert condition.arguments[0].users == ()
    assert not dot.results[0].is_argument
    assert add.parent == loop
    assert call.attributes["callee"] == "external"


def test_handles_belong_to_one_module(module):
    dot = only(module, "stablehlo.dot_general")
    assert len({dot, only(module, "stablehlo.dot_general")}) == 1
    twin = only(sf.parse(TEXT), "stablehlo.dot_general")
    assert dot != twin
    assert module.functions["main"] != module.functions["main"].operation
    # What is not a handle is equal by value.
    x, twin_x = dot.operands[0], twin.operands[0]
    assert len({(x.type, x.sharding, x.location), (twin_x.type, twin_x.sharding, x.location)}) == 1
    assert len({dot.attributes, twin.attributes}) == 1


def test_views_keep_their_module_alive():
    main = sf.parse(TEXT).functions["main"]
    gc.collect()
    assert main.body.operations[0].position.line == 5


def test_views_are_read_only(module):
    op = only(module, "stablehlo.dot_general")
    for view, name in [(op, "name"), (op.operands[0].type, "shape"), (op.location, "name")]:
        with pytest.raises(AttributeError):
            setattr(view, name, None)
    for mapping in (op.attributes, module.functions, module.meshes):
        with pytest.raises(TypeError):
            mapping["new"] = None


def test_shardings(module):
    x, w = module.functions["main"].arguments
    sharding = x.sharding
    assert w.sharding is None
    assert (sharding.mesh, sharding.mesh_name) == (module.meshes["mesh"], "mesh")
    assert (sharding.mesh.shape, sharding.mesh.size) == ({"data": 2, "model": 4}, 8)
    assert sharding.spec == (("data",), ("model:(2)2",))
    assert [(dim.is_open, dim.priority) for dim in sharding.dims] == [(False, None), (True, 1)]
    assert sharding.dims[0].axes == sharding.mesh.axes[:1]
    [part] = sharding.replicated
    assert (part.name, part.pre_size, part.size, part.is_sub_axis) == ("model", 1, 2, True)
    assert f"#sdy.sharding{sharding}" in TEXT


def test_loop_argument_has_the_sharding_of_the_result(module):
    assert only(module, "stablehlo.add").operands[0].sharding.spec == (("data",), ())


def test_inlined_mesh():
    sharding = attribute('#sdy.sharding<mesh<["x"=2], device_ids=[1, 0]>, [{}], unreduced={"x"}>')
    assert (sharding.mesh_name, sharding.mesh.device_ids) == (None, (1, 0))
    assert (sharding.unreduced, sharding.reduction) == (sharding.mesh.axes, "sum")


def test_rules(module):
    assert only(module, "stablehlo.dot_general").rule is None
    populated = module.run("func.func(sdy-populate-op-sharding-rules)")
    rule = only(populated, "stablehlo.dot_general").rule
    assert str(rule) == "([i, k], [k, j])->([i, j]) {i=8, j=4, k=16} reduction={k}"
    assert rule.operands == (((0,), (2,)), ((2,), (1,)))
    assert rule.results == (((0,), (1,)),)
    assert [(it.size, it.kind) for it in rule.factors] == [
        (8, "plain"),
        (4, "plain"),
        (16, "reduction"),
    ]


def test_locations(module):
    dot = only(module, "stablehlo.dot_general")
    assert dot.location.name == "jit(step)/dot_general"
    assert dot.location.frames == (
        ir.Frame("model.py", 18, 9, "layer"),
        ir.Frame("train.py", 40, 4, "step"),
    )
    assert dot.results[0].location == dot.location
    assert dot.operands[1].location.name == "params['w']"
    assert not only(module, "stablehlo.add").location
    assert str(dot.position).startswith("step.mlir:5:")


def test_fused_location_gives_the_first_stack():
    op = op_with(': () -> () loc(fused["name", "a.py":1:2, "b.py":3:4])')
    assert (op.location.name, op.location.frames) == ("name", (ir.Frame("a.py", 1, 2),))


def test_shared_call_stacks_do_not_explode():
    aliases = "".join(f"#l{i + 1} = loc(callsite(#l{i} at #l{i}))\n" for i in range(16))
    op = op_with(": () -> () loc(#l16)", '#l0 = loc("a.py":1:2)\n' + aliases)
    assert op.location.frames == (ir.Frame("a.py", 1, 2),) * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("unit", True),
        ("false", False),
        ("-3 : i8", -3),
        ("18446744073709551615 : ui64", 2**64 - 1),
        ("0.1", 0.1),
        ("-1.5 : f32", -1.5),
        ("-1.5 : bf16", -1.5),
        ("-1.5 : tf32", -1.5),
        ("-1.5 : f8E4M3FN", -1.5),
        ("0xFC00 : f16", -math.inf),
        ('"caf\\C3\\A9 \\FF"', "café \udcff"),
        ("@a::@b", "a::b"),
        ('[1, ["two"]]', (1, ("two",))),
        ("array<i64: 1, -2>", (1, -2)),
        ("array<i1: true, false>", (True, False)),
        ("array<f32: 0.5>", (0.5,)),
        ("#stablehlo<comparison_direction LT>", "LT"),
        ('#sdy<manual_axes{"x"}>', (ir.Axis("x", None),)),
        ('#sdy<list_of_axis_ref_lists[{}, {"x":(1)2}]>', ((), (ir.Axis("x", 2, 1, True),))),
        ("#user.thing<1, 2>", ir.Opaque("#user.thing<1, 2>")),
    ],
)
def test_attribute_values(text, expected):
    value = attribute(text)
    assert value == expected
    assert type(value) is type(expected)


def test_structured_attributes(module):
    numbers = only(module, "stablehlo.dot_general").attributes["dot_dimension_numbers"]
    assert numbers == {"lhs_contracting_dimensions": (1,), "rhs_contracting_dimensions": (0,)}
    assert attribute("{b = {c = 1}}") == {"b": {"c": 1}}
    assert op_with("<{p = 1}> {a = 2} : () -> ()").attributes == {"a": 2, "p": 1}


def test_attributes_nest_deeper_than_python_recurses():
    value, depth = attribute("[" * 1500 + "]" * 1500), 1
    while value:
        [value], depth = value, depth + 1
    assert depth == 1500


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dense<[[1, 2], [3, -4]]> : tensor<2x2xi32>", np.array([[1, 2], [3, -4]], np.int32)),
        ("dense<2.5> : tensor<3xbf16>", np.full(3, 2.5, ml_dtypes.bfloat16)),
        ("dense<[true, false]> : tensor<2xi1>", np.array([True, False])),
        ("dense<[-8, 7]> : tensor<2xi4>", np.array([-8, 7], ml_dtypes.int4)),
        ("dense<[-6.0, 0.5]> : tensor<2xf4E2M1FN>", np.array([-6, 0.5], ml_dtypes.float4_e2m1fn)),
        ("dense<(1.0, 2.0)> : tensor<complex<f32>>", np.array(1 + 2j, np.complex64)),
        ("dense<> : tensor<0x2xf32>", np.empty((0, 2), np.float32)),
    ],
)
def test_dense(text, expected):
    dense = attribute(text)
    array = dense.numpy()
    assert (array.dtype, array.shape) == (expected.dtype, expected.shape)
    assert array.tobytes() == expected.tobytes()
    assert not array.flags.writeable
    assert len({dense, attribute(text)}) == 1


def test_splat_takes_no_memory():
    array = attribute("dense<1.0> : tensor<1000000x1000000xf32>").numpy()
    assert (array.strides, array[-1, -1]) == ((0, 0), 1)


def test_resources():
    blob = '{-# dialect_resources: {builtin: {w: "0x0200000001000200"}} #-}'
    assert attribute("dense_resource<w> : tensor<2xi16>", blob).numpy().tolist() == [1, 2]
    with pytest.raises(sf.Error, match="__elided__> are not in the module"):
        attribute("dense_resource<__elided__> : tensor<2xf32>").numpy()


def test_types():
    tensor = attribute("tensor<?x4xcomplex<f32>, #stablehlo.bounds<8, ?>>")
    assert (tensor.kind, tensor.shape, tensor.bit_width) == ("tensor", (None, 4), 64)
    assert tensor.encoding == {"bounds": (8, None)}
    assert tensor.element_type == attribute("complex<f32>")
    pair = attribute("tuple<tensor<*xf32>, !stablehlo.token>")
    assert [(it.kind, it.shape) for it in pair.members] == [("tensor", None), ("token", None)]
    assert pair.bit_width is None

    quantized = attribute("tensor<2x!quant.uniform<u8:f32:0, {0.5:1, 0.25:2}>>")
    assert quantized.dtype == np.uint8
    assert quantized.quantization == ir.Quantization(
        attribute("f32"), (0.5, 0.25), (1, 2), 0, 0, 255
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("ui2", "uint2"),
        ("i64", "int64"),
        ("f16", "float16"),
        ("f6E2M3FN", "float6_e2m3fn"),
        ("f8E4M3B11FNUZ", "float8_e4m3b11fnuz"),
        ("f8E8M0FNU", "float8_e8m0fnu"),
        ("complex<f64>", "complex128"),
    ],
)
def test_dtypes(text, name):
    assert attribute(f"tensor<2x{text}>").dtype.name == name


@pytest.mark.parametrize("text", ["i3", "tf32", "!stablehlo.token", "tuple<f32>"])
def test_type_without_dtype(text):
    with pytest.raises(sf.Error, match="have no type for"):
        _ = attribute(text).dtype


def test_reprs(module):
    main = module.functions["main"]
    loop = only(module, "stablehlo.while")
    views = [
        main,
        loop,
        loop.results[0],
        main.body,
        module.meshes["mesh"],
        loop.operands[0].location,
    ]
    assert [repr(view) for view in views] == [
        "<Function @main (tensor<8x16xf32>, tensor<16x4xf32>) -> (tensor<8x4xf32>)>",
        "<Operation stablehlo.while (tensor<8x4xf32>) -> (tensor<8x4xf32>)>",
        '<Value result 0 of stablehlo.while: tensor<8x4xf32> <@mesh, [{"data"}, {}]>>',
        "<Block (tensor<8x16xf32>, tensor<16x4xf32>) with 4 ops>",
        "<Mesh data=2, model=4>",
        "<Location 'jit(step)/dot_general' at model.py:18:9>",
    ]


def test_native_ids_are_checked(module):
    reader = sf._core.Reader(module._native)
    readers = "op operands blocks_of has_body arguments ops_in value uses home signature type"
    readers += " attribute elements resource mesh sharding rule site location"
    for name in readers.split():
        with pytest.raises(IndexError):
            getattr(reader, name)(2**32 - 1)


def test_views_load_lazily_and_without_numpy():
    script = """
import sys, stablehlo_fast as sf
module = sf.parse("func.func @main(%a: tensor<2xf32>) { return }")
assert "stablehlo_fast.ir" not in sys.modules
assert isinstance(module.functions["main"].arguments[0].type, sf.ir.Type)
assert "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
