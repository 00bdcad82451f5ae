"""Small modules for tests that need some valid input."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
MLP = ROOT / "examples" / "mlp.mlir"

SMALL = """\
module {
  sdy.mesh @mesh = <["x"=2, "y"=4]>
  func.func @main(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<8x8xf32> {
    %0 = stablehlo.abs %arg0 : tensor<8x8xf32>
    return %0 : tensor<8x8xf32>
  }
}
"""

# Each option of propagation changes what this gives.
CONFLICTS = """\
sdy.mesh @mesh = <["x"=4, "y"=2, "z"=2]>
func.func @main(
    %a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", ?}, {?}]>},
    %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{?}, {"x", ?}]>},
    %c: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y", ?}p1, {"z", ?}p3]>},
    %d: tensor<8x8xf32>, %e: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
    -> (tensor<8x8xf32>, tensor<2x4x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.add %a, %b : tensor<8x8xf32>
  %1 = stablehlo.reshape %a : (tensor<8x8xf32>) -> tensor<2x4x8xf32>
  %2 = call @f(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %3 = call @f(%c) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %4 = stablehlo.broadcast_in_dim %e, dims = [0] : (tensor<8xf32>) -> tensor<8x8xf32>
  %5 = stablehlo.add %4, %d : tensor<8x8xf32>
  %6 = stablehlo.optimization_barrier %5 : tensor<8x8xf32>
  %7 = sdy.sharding_constraint %6 <@mesh, [{?}, {"x", ?}]> : tensor<8x8xf32>
  return %0, %1, %2, %3, %7 : tensor<8x8xf32>, tensor<2x4x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}
func.func private @f(%v: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = stablehlo.sine %v : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
"""


def chain(length):
    """`SMALL`, with `length` ops in a row."""
    ops = "".join(f"%{n + 1} = stablehlo.abs %{n} : tensor<8x8xf32>\n" for n in range(length - 1))
    return SMALL.replace("return %0", f"{ops}return %{length - 1}")
