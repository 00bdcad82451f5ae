// PASSES:
// Shardings and rules live on values and ops, and come back where they were written.
!t = tensor<8x8xf32>
sdy.mesh @mesh = <["x"=4, "y"=2], device_ids=[0, 1, 2, 3, 4, 5, 6, 7]> {a.a}
sdy.mesh @shuffled = <["x"=4, "y"=2], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
sdy.mesh @single = <[], device_ids=[3]>
func.func @annotations(%t: !t {z.z, sdy.sharding = #sdy.sharding<@mesh, [{"x":(1)2,?}p1, {?}], replicated={"y"}>, a.a})
    -> (!t {sdy.sharding = #sdy.sharding<mesh<["z"=8]>, [{}, {"z"}]>}) {
  %0 = stablehlo.negate %t {z.z, sdy.sharding = #sdy.sharding_per_value<[<@shuffled, [{}, {}]>]>} : !t
  %1 = stablehlo.custom_call @f(%t) {sdy.sharding_rule = #sdy.op_sharding_rule<([ij, k])->([ij, l]) {i=2, j=4, k=8, l=8} reduction={k} need_replication={} permutation={l} blocked_propagation={i, k}, custom>} : (!t) -> !t
  stablehlo.custom_call @g() {sdy.sharding = #sdy.sharding_per_value<[<@single, []>]>} : () -> ()
  %2 = sdy.sharding_constraint %0 <@mesh, [{}, {}], unreduced=sum{"x"}, replicated={"y"}> : !t
  %3 = sdy.reshard %1 <@mesh, [{"y"}, {}]> : !t
  %4 = sdy.propagation_barrier %3 allowed_direction=BACKWARD : !t
  sdy.sharding_group %4 group_id=3 : !t
  %5 = sdy.manual_computation(%t) in_shardings=[<@mesh, [{"y"}, {}]>] out_shardings=[<@mesh, [{"y"}, {?}]>] manual_axes={"y"} (%local: tensor<4x8xf32>) {
    sdy.return %local : tensor<4x8xf32>
  } {a.a} : (!t) -> !t
  %6 = sdy.named_computation<"sharded">(%t) in_shardings=[<@mesh, [{}, {}]>] (%inner: !t) {
    sdy.return %inner : !t
  } : (!t) -> !t
  sdy.named_computation<"empty">() out_shardings=[] () { sdy.return } : () -> ()
  %7 = sdy.data_flow_edge %6 sharding=<@mesh, [{?}, {?}]> : !t
  return %7 : !t
}
func.func @edge(%t: !t) -> !t {
  %0 = sdy.func_data_flow_edge %t : !t
  return %0 : !t
}
func.func @collectives(%t: !t {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %0 = sdy.all_gather [{"x"}, {}] %t out_sharding=<@mesh, [{}, {}]> : !t
  %1 = sdy.all_slice [{}, {"y"}] %t out_sharding=<@mesh, [{"x"}, {"y"}]> : !t
  %2 = sdy.all_to_all [{"x"}: 0->1] %t out_sharding=<@mesh, [{}, {"x"}]> : !t
  %3 = sdy.collective_permute %t out_sharding=<@shuffled, [{"x"}, {}]> : !t
  %4 = sdy.all_reduce sum {"y"} %t out_sharding=<@mesh, [{"x"}, {}]> : !t
  %5 = sdy.reduce_scatter min [{}, {"y"}] %t out_sharding=<@mesh, [{"x"}, {"y"}]> : !t
  %6 = sdy.sharded_to_unreduced [{"x"}, {}] %t out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : !t
  %7 = sdy.replicated_to_unreduced {"y"} %t out_sharding=<@mesh, [{"x"}, {}], unreduced={"y"}> : !t
  return
}
