// PASSES:
// Unknown ops, types and attributes pass through, with their blocks and forward references.
"a.graph"() <[1, "b"]> ({
  "a.use"(%later#1) : (!a<"odd type">) -> ()
  %later:2 = "a.define"() {p = #a.pretty<x -> [y]>, q = #a<"not % pretty"> : i32, r = #a<bare>} : () -> (!a.t<1>, !a<"odd type">)
}, {}, {
^empty:
}) : () -> ()
"a.flow"() <{}> ({
^start(%x: i32):
  "a.branch"(%x)[^again, ^end] : (i32) -> ()
^again(%y: i32):
  "a.branch"()[^again] : () -> ()
^end:
  "a.stop"() : () -> ()
^unreached:
  "a.stop"() : () -> ()
}) : () -> ()
