"""Results that are worked out by hand or by a plain loop, chiefly where XLA is no guide."""

import itertools
import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

import stablehlo_fast as sf

NAN, INF = math.nan, math.inf


def run(op, types, *arrays):
    """Runs `op`, whose operands are %0, %1 and so on. The last of `types` is the result's."""
    *operands, result = (f"tensor<{type}>" for type in types.split())
    arguments = ", ".join(f"%{index}: {type}" for index, type in enumerate(operands))
    text = f"""func.func @main({arguments}) -> {result} {{
      %r = {op} : ({", ".join(operands)}) -> {result}
      return %r : {result}
    }}"""
    return sf.interpret(sf.parse(text), *arrays)[0]


def elementwise(op, type, *lists, result=None):
    names = ", ".join(f"%{index}" for index in range(len(lists)))
    types = [f"{len(lists[0])}x{name}" for name in [type] * len(lists) + [result or type]]
    return run(f'"{op if "." in op else "stablehlo." + op}"({names})', " ".join(types), *lists)


@pytest.mark.parametrize(
    ("op", "type", "operands", "expected"),
    [
        ("add", "i2", [[1, -2], [1, -1]], [-2, 1]),
        ("add", "i1", [[True, False], [True, False]], [True, False]),
        ("multiply", "ui4", [[15, 4], [15, 4]], [1, 0]),
        ("negate", "ui2", [[0, 1, 3]], [0, 3, 1]),
        ("abs", "i4", [[-8, -7]], [-8, 7]),
        ("divide", "i32", [[7, -7, 5, -(2**31)], [-2, 2, 0, -1]], [-3, -3, -1, -(2**31)]),
        ("divide", "ui4", [[7], [0]], [15]),
        ("remainder", "i64", [[-7, 5, -(2**63)], [2, 0, -1]], [-1, 5, 0]),
        ("power", "i8", [[2, -1, -1, 3, 0], [7, -3, -2, -1, 0]], [-128, -1, 1, 0, 1]),
        ("power", "f32", [[-0.0, -INF, -1.0], [0.5, 0.5, INF]], [0.0, INF, 1.0]),
        ("shift_left", "i4", [[1, 1, 1], [3, 4, -1]], [-8, 0, 0]),
        ("shift_right_logical", "i4", [[-1, -8], [1, 4]], [7, 0]),
        ("shift_right_arithmetic", "ui8", [[128, 128, 64], [1, 200, 8]], [192, 255, 0]),
        ("count_leading_zeros", "i4", [[0, 1, -1]], [4, 3, 0]),
        ("popcnt", "i64", [[-1, 5]], [64, 2]),
        ("chlo.mulhi", "i64", [[-1, 2**62, -(2**63)], [1, 8, -(2**63)]], [-1, 2, 2**62]),
        ("chlo.mulhi", "i8", [[-128, 100], [127, 100]], [-64, 39]),
        ("maximum", "f32", [[0.0, -0.0, NAN, 1], [-0.0, 0.0, 1, NAN]], [0.0, 0.0, NAN, NAN]),
        ("minimum", "bf16", [[0.0, -0.0], [-0.0, 0.0]], [-0.0, -0.0]),
        ("sign", "f16", [[-0.0, NAN, -3]], [-0.0, NAN, -1.0]),
        ("round_nearest_afz", "f64", [[0.49999999999999994, -2.5, -0.2]], [0.0, -3.0, -0.0]),
        ("add", "f4E2M1FN", [[6, 2], [6, 0.5]], [6.0, 2.0]),
        ("add", "f8E4M3FN", [[448], [448]], [NAN]),
        ("add", "f32", [[2.0**-149], [2.0**-149]], [2.0**-148]),
        ("logistic", "f64", [[-720, 800]], [math.exp(-720), 1.0]),
        ("chlo.next_after", "bf16", [[1, 0, INF, 2.0**-133], [0, -1, 0, -1]], [255 / 256, -(2.0**-133), 255 * 2.0**120, 0.0]),
        ("fma", "f32", [[1 + 2**-23], [1 - 2**-23], [-1]], [-(2.0**-46)]),
        ("fma", "f64", [[1e308, -0.0], [2, 1], [-1e308, -0.0]], [1e308, -0.0]),
    ],
)  # fmt: skip
def test_elementwise(op, type, operands, expected):
    assert repr(elementwise(op, type, *operands).tolist()) == repr(expected)


@pytest.mark.parametrize(
    ("source", "target", "values", "expected"),
    [
        ("f32", "i4", [NAN, INF, -100, -1.9], [0, 7, -8, -1]),
        ("f64", "ui64", [2.0**64, 2.0**63, -1], [2**64 - 1, 2**63, 0]),
        ("i32", "ui2", [5, -1], [1, 3]),
        ("i4", "f4E2M1FN", [-8, 5], [-6.0, 4.0]),
        ("complex<f32>", "i1", [1j, 1], [False, True]),
        # By way of f32, each of these would round twice, and down.
        ("f64", "bf16", [1 + 2**-8 + 2**-40], [1 + 2**-7]),
        ("i64", "bf16", [2**62 + 2**54 + 1], [2.0**62 + 2**55]),
    ],
)
def test_convert(source, target, values, expected):
    assert elementwise("convert", source, values, result=target).tolist() == expected


def test_fma_rounds_once():
    a, b = np.random.default_rng(0).standard_normal((2, 500))
    c = np.concatenate([-(a * b)[:250], a[250:] * 1e-17])
    exact = [
        float(Fraction(x) * Fraction(y) + Fraction(z)) for x, y, z in zip(a, b, c, strict=True)
    ]
    assert elementwise("fma", "f64", a, b, c).tolist() == exact


def test_bitcast_puts_the_lowest_bits_first():
    op = "stablehlo.bitcast_convert %0"
    assert run(op, "ui8 2xi4", 0xF1).tolist() == [1, -1]
    assert run(op, "4xi1 ui4", [True, False, True, True]).item() == 13
    assert run(op, "f32 2xbf16", 1.5).tolist() == [0, 1.5]


@pytest.mark.parametrize(
    ("low", "high", "interior"), list(itertools.product((-4, -1, 2), (-3, 0, 1), (0, 2)))
)
def test_pad(low, high, interior):
    spread = [item for value in range(1, 9) for item in [value] + [0] * interior][
        : 8 + 7 * interior
    ]
    expected = [spread[i] if 0 <= i < len(spread) else 0 for i in range(-low, len(spread) + high)]
    op = f"stablehlo.pad %0, %1, low = [{low}], high = [{high}], interior = [{interior}]"
    assert run(op, f"8xi8 i8 {len(expected)}xi8", list(range(1, 9)), 0).tolist() == expected


def body(type, *lines, result=None):
    return f"""({{ ^bb0(%a: tensor<{type}>, %b: tensor<{type}>):
      {chr(10).join(lines)}
      stablehlo.return %y : tensor<{result or type}> }})"""


@pytest.mark.parametrize("count", [0, 5, 16, 17, 101])
def test_reduce_keeps_the_order_of_elements(count):
    last_nonzero = body(
        "i32",
        "%zero = stablehlo.constant dense<0> : tensor<i32>",
        "%skip = stablehlo.compare EQ, %b, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>",
        "%y = stablehlo.select %skip, %a, %b : tensor<i1>, tensor<i32>",
    )
    x = np.tril(np.tile(np.arange(1, count + 1, dtype=np.int32), (count, 1)))
    op = f'"stablehlo.reduce"(%0, %1) {last_nonzero} {{dimensions = array<i64: 1>}}'
    result = run(op, f"{count}x{count}xi32 i32 {count}xi32", x, 0)
    assert result.tolist() == list(range(1, count + 1))


@pytest.mark.parametrize("type", ["f32", "i8"])
def test_every_way_to_run_a_region_gives_the_same_scatter(type):
    add = f"stablehlo.add %a, %b : tensor<{type}>"
    bodies = [
        body(type, f"%y = {add}"),
        body(type, f"%s = {add}", f"%y = stablehlo.optimization_barrier %s : tensor<{type}>"),
        body(
            type,
            f"%s = {add}",
            f"%v = stablehlo.reshape %s : (tensor<{type}>) -> tensor<1x{type}>",
            f"%y = stablehlo.reshape %v : (tensor<1x{type}>) -> tensor<{type}>",
        ),
    ]
    random = np.random.default_rng(0)
    dtype = {"f32": np.float32, "i8": np.int8}[type]
    indices, updates = random.integers(-1, 5, 60), random.uniform(-99, 99, 60).astype(dtype)
    expected = np.zeros(4, dtype)
    for index, update in zip(indices, updates, strict=True):
        if index >= 0:
            expected[index : index + 1] += update
    numbers = "inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1"
    for region in bodies:
        op = f'"stablehlo.scatter"(%0, %1, %2) {region} {{scatter_dimension_numbers = #stablehlo.scatter<{numbers}>}}'
        result = run(op, f"4x{type} 60xi64 60x{type} 4x{type}", [0] * 4, indices, updates)
        assert result.tolist() == expected.tolist()


@pytest.mark.parametrize("length", [1, 2, 7, 64, 100])
def test_sort_gives_a_permutation_under_any_comparator(length):
    x = np.random.default_rng(length).standard_normal((3, length)).astype(np.float32)
    x[0, ::3] = NAN
    less = body(
        "f32",
        "%y = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>",
        result="i1",
    )
    result = run(f'"stablehlo.sort"(%0) {less}', f"3x{length}xf32 3x{length}xf32", x)
    np.testing.assert_array_equal(result[1:], np.sort(x[1:]))
    np.testing.assert_array_equal(np.sort(result[0]), np.sort(x[0]))


@pytest.mark.parametrize(("type", "dtype"), [("i16", np.int16), ("i64", np.int64)])
def test_integer_products_wrap(type, dtype):
    limits = np.iinfo(dtype)
    a, b = np.random.default_rng(0).integers(limits.min, limits.max, (2, 20, 20), dtype)
    result = run("stablehlo.dot %0, %1", f"20x20x{type} " * 3, a, b)
    np.testing.assert_array_equal(result, a @ b)


def test_a_short_product_rounds_at_each_step():
    assert run("stablehlo.dot %0, %1", "3xf6E3M2FN 3xf6E3M2FN f6E3M2FN", [1, 2, 3], [1, 2, 3]) == 12


def test_a_format_without_a_mantissa_has_no_nan():
    result = run("stablehlo.reduce_precision %0, format = e5m0", "2xf64 2xf64", [NAN, 1.5])
    assert result.tolist() == [INF, 2]


def test_a_long_product_accumulates_in_a_wide_type():
    ones = np.ones(1024, ml_dtypes.bfloat16)
    assert run("stablehlo.dot %0, %1", "1024xbf16 1024xbf16 bf16", ones, ones) == 1024


def test_quantized_ops():
    per_axis = "2x2x!quant.uniform<i8<-100:100>:f32:1,{0.5:10,2.0:-1}>"
    stored = run("stablehlo.uniform_quantize %0", f"2x2xf32 {per_axis}", [[1.25, 7], [-99, 999]])
    assert stored.tolist() == [[12, 2], [-100, 100]]
    plain = run("stablehlo.uniform_dequantize %0", f"{per_axis} 2x2xf32", stored)
    assert plain.tolist() == [[1, 6], [-55, 202]]
    weights = "2x!quant.uniform<i8:f32,0.5>"
    hybrid = "stablehlo.dot_general %0, %1, contracting_dims = [0] x [0]"
    assert run(hybrid, f"2xf32 {weights} f32", [1, 10], [3, 4]) == 21.5
    assert run(
        "stablehlo.sqrt %0", f"{weights} 2x!quant.uniform<i8:f32,0.25:1>", [8, 18]
    ).tolist() == [9, 13]


@pytest.mark.parametrize(("width", "expected"), [(4, [1, 14]), (8, [1, 254])])
def test_a_constant_with_unsigned_quantized_storage(width, expected):
    op = f'"stablehlo.constant"() {{value = dense<[1, -2]> : tensor<2xi{width}>}}'
    assert run(op, f"2x!quant.uniform<u{width}:f32,0.5>").tolist() == expected


def test_dynamic_shapes_come_from_the_operands():
    iota = run("stablehlo.dynamic_iota %0, dim = 1", "2xi32 ?x?xf32", [2, 3])
    assert iota.tolist() == [[0, 1, 2]] * 2
    add = "stablehlo.add %0, %1"
    assert run(add, "?xi8 ?xi8 ?xi8", [1, 2], [3, 4]).tolist() == [4, 6]
    with pytest.raises(sf.Error, match=r"differ in shape: int8\[1\], int8\[2\]"):
        run(add, "?xi8 ?xi8 ?xi8", [1], [3, 4])
    with pytest.raises(sf.Error, match=r"the result is float32\[2, 3\], but its type is"):
        run("stablehlo.dynamic_iota %0, dim = 1", "2xi32 ?x4xf32", [2, 3])


def test_cholesky_of_an_indefinite_matrix_is_nan_alone():
    result = run('"stablehlo.cholesky"(%0) {lower = true}', "2x1x1xf32 " * 2, [[[4]], [[-1]]])
    np.testing.assert_array_equal(result.ravel(), [2, NAN])


def test_normal_random_numbers_have_their_mean_and_deviation():
    drawn = run(
        "stablehlo.rng %0, %1, %2, distribution = NORMAL", "f32 f32 1xi64 ?xf32", 5, 2, [9999]
    )
    assert (drawn.mean(), drawn.std()) == pytest.approx((5, 2), abs=0.1)


def test_chlo_broadcasts():
    op = "chlo.broadcast_subtract %0, %1 {broadcast_dimensions = array<i64: 0>}"
    assert run(op, "2x2xi8 2xi8 2x2xi8", [[5, 6], [7, 8]], [1, 2]).tolist() == [[4, 5], [5, 6]]
    assert run("chlo.broadcast_add %0, %1", "2x1xi8 2xi8 2x2xi8", [[5], [7]], [1, 2]).tolist() == [
        [6, 7],
        [8, 9],
    ]


def test_chlo_scan():
    text = """func.func @main(%x: tensor<3xi32>, %init: tensor<i32>) -> (tensor<3xi32>, tensor<i32>) {
      %0:2 = chlo.scan(%x) inits (%init) dimension = 0 attributes {is_reverse = true} {
      ^bb0(%item: tensor<i32>, %carry: tensor<i32>):
        %sum = stablehlo.add %item, %carry : tensor<i32>
        stablehlo.return %carry, %sum : tensor<i32>, tensor<i32>
      } : (tensor<3xi32>, tensor<i32>) -> (tensor<3xi32>, tensor<i32>)
      return %0#0, %0#1 : tensor<3xi32>, tensor<i32>
    }"""
    assert [x.tolist() for x in sf.interpret(sf.parse(text), [1, 2, 3], 10)] == [[15, 13, 10], 16]


def test_ragged_dot():
    def ragged(numbers, types, *arrays):
        attribute = f"ragged_dot_dimension_numbers = #chlo.ragged_dot<{numbers}>"
        return run(f'"chlo.ragged_dot"(%0, %1, %2) {{{attribute}}}', types, *arrays).tolist()

    rows = "lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]"
    result = ragged(
        rows, "4x1xi32 2x1x1xi32 2xi32 4x1xi32", [[1], [2], [3], [4]], [[[10]], [[100]]], [1, 2]
    )
    assert result == [[10], [200], [300], [0]]
    terms = "lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]"
    result = ragged(
        terms, "1x3xi32 3x1xi32 2xi32 2x1x1xi32", [[1, 2, 3]], [[1], [10], [100]], [1, 2]
    )
    assert result == [[[1]], [[320]]]
