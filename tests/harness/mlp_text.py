"""A small module with names and lines, for the tests that need no jax."""

MLP = """
module @jit_mlp attributes {mhlo.num_partitions = 8 : i32} {
  sdy.mesh @mesh = <["data"=2, "model"=4]>
  func.func public @main(
      %w1: tensor<1024x4096xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"model"}]>}
          loc("params['w1']"),
      %w2: tensor<4096x1024xf32> loc("params['w2']"),
      %x: tensor<512x1024xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>} loc("x"))
      -> (tensor<512x1024xf32> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %x, %w1, contracting_dims = [1] x [0]
        : (tensor<512x1024xf32>, tensor<1024x4096xf32>) -> tensor<512x4096xf32>
        loc("/src/net/model.py":11:0)
    %1 = stablehlo.tanh %0 : tensor<512x4096xf32> loc("/src/net/model.py":12:0)
    %2 = stablehlo.dot_general %1, %w2, contracting_dims = [1] x [0]
        : (tensor<512x4096xf32>, tensor<4096x1024xf32>) -> tensor<512x1024xf32>
        loc("/src/net/model.py":13:0)
    %3 = sdy.sharding_constraint %2 <@mesh, [{"data"}, {}]> : tensor<512x1024xf32>
        loc("/src/net/model.py":14:0)
    return %3 : tensor<512x1024xf32>
  }
}
"""

# The same program after an edit that moves its lines and adds an op.
EDITED = MLP.replace('py":1', 'py":4').replace(
    "return %3",
    '%4 = stablehlo.negate %3 : tensor<512x1024xf32> loc("/src/net/model.py":45:0)\n return %4',
)
# Its first weight is replicated.
CHANGED = MLP.replace('[{}, {"model"}]', "[{}, {}]")


def write(folder, text=MLP, name="mlp.mlir"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name
