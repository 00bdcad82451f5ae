// PASSES:
// Fields are put in order, and those that are zero or empty are left out.
sdy.mesh @mesh = <["x"=4]>
"a.structs"() {
  a = #stablehlo.gather<index_vector_dim = 0, start_index_map = [1], offset_dims = [], collapsed_slice_dims = [0],>,
  b = #stablehlo.scatter<index_vector_dim = 1, input_batching_dims = [2], update_window_dims = [0]>,
  c = #stablehlo<dot<rhs_contracting_dimensions = [1]>>,
  d = #stablehlo.conv<[f, 1, 0, b]x[o, i, 0, 1]->[0, 1, b, f]>,
  e = #stablehlo.conv<raw input_batch_dimension = 3>,
  f = #stablehlo.channel_handle<type = 0, handle = 2>,
  g = #chlo.ragged_dot<rhs_group_dimensions = [0], lhs_ragged_dimensions = [1]>,
  h = [#stablehlo<precision "HIGH">, #stablehlo<transpose ADJOINT>, #chlo<comparison_type SIGNED>],
  i = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes=[#stablehlo.mesh_axis<name = "x", size = 4>]>,
      axes = [#stablehlo.axis_ref<name = "x", sub_axis_info = (1)2>]>,
  j = #sdy.propagation_edges<[{step-3=[{"x":(1)2=operand-0->[operand-1,result-0]}]}]>
} : () -> ()
