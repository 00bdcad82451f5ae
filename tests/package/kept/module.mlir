// After sdy-import-pipeline it has all that a pickle holds: a use list that its text would not
// give, an unprinted reduction kind, a resource, and ops with and without locations.
sdy.mesh @m = <["x"=2, "o"=1]>
func.func @main(%a: tensor<2xi32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>} loc("a"))
    -> (tensor<2xi32>, tensor<2xi32>) {
  %c = stablehlo.constant dense_resource<blob> : tensor<2xi32>
  %0 = stablehlo.optimization_barrier %a : tensor<2xi32> loc("model.py":7:1)
  %1 = stablehlo.add %0, %c : tensor<2xi32>
  %2 = call @f(%0) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{?}], unreduced=max{"o"}>]>}
      : (tensor<2xi32>) -> tensor<2xi32>
  return %1, %2 : tensor<2xi32>, tensor<2xi32>
}
func.func private @f(%a: tensor<2xi32>) -> tensor<2xi32> {
  return %a : tensor<2xi32>
}
{-# dialect_resources: {builtin: {blob: "0x040000000700000009000000"}} #-}
