"""The interpreter beside jaxlib's own, `stablehlo.eval_module`."""

import timeit

import numpy as np

import stablehlo_fast as sf

# Two dense layers with a ReLU between them.
MLP = """
func.func @main(%x: tensor<16x64xf32>, %w1: tensor<64x64xf32>, %b1: tensor<64xf32>,
                %w2: tensor<64x10xf32>) -> tensor<16x10xf32> {
  %0 = stablehlo.dot_general %x, %w1, contracting_dims = [1] x [0]
      : (tensor<16x64xf32>, tensor<64x64xf32>) -> tensor<16x64xf32>
  %1 = stablehlo.broadcast_in_dim %b1, dims = [1] : (tensor<64xf32>) -> tensor<16x64xf32>
  %2 = stablehlo.add %0, %1 : tensor<16x64xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<16x64xf32>
  %3 = stablehlo.maximum %2, %zero : tensor<16x64xf32>
  %4 = stablehlo.dot_general %3, %w2, contracting_dims = [1] x [0]
      : (tensor<16x64xf32>, tensor<64x10xf32>) -> tensor<16x10xf32>
  return %4 : tensor<16x10xf32>
}"""
CONVOLUTION = """
func.func @main(%x: tensor<1x16x16x3xf32>, %k: tensor<3x3x3x8xf32>) -> tensor<1x16x16x8xf32> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
      window = {pad = [[1, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x16x16x3xf32>, tensor<3x3x3x8xf32>) -> tensor<1x16x16x8xf32>
  return %0 : tensor<1x16x16x8xf32>
}"""
PROGRAMS = {"mlp": MLP, "convolution": CONVOLUTION}


def best_seconds(function):
    return min(timeit.repeat(function, number=1, repeat=5))


class Interpreter:
    params = (list(PROGRAMS),)
    param_names = ("program",)

    def setup(self, program):
        self.module = sf.parse(PROGRAMS[program])
        random = np.random.default_rng(0)
        self.arrays = [
            random.standard_normal(argument.type.shape, np.float32)
            for argument in self.module.functions["main"].arguments
        ]

    def time_interpret(self, program):
        sf.interpret(self.module, *self.arrays)


class BesideJaxlib:
    params = Interpreter.params
    param_names = Interpreter.param_names

    def setup(self, program):
        Interpreter.setup(self, program)
        try:
            from jax.interpreters import mlir
            from jaxlib.mlir import ir
            from jaxlib.mlir.dialects import stablehlo
        except ImportError:
            raise NotImplementedError("needs jax") from None  # asv then skips it.
        with mlir.make_ir_context():
            module = ir.Module.parse(PROGRAMS[program])
            arguments = [ir.DenseElementsAttr.get(array) for array in self.arrays]
        self.theirs = lambda: stablehlo.eval_module(module, arguments)

    def track_speedup(self, program):
        """Both start from a parsed module and from arguments in their own form."""
        (ours,) = sf.interpret(self.module, *self.arrays)
        np.testing.assert_allclose(ours, np.array(self.theirs()[0]), atol=1e-3)
        seconds = best_seconds(lambda: sf.interpret(self.module, *self.arrays))
        return best_seconds(self.theirs) / seconds

    track_speedup.unit = "times faster"
