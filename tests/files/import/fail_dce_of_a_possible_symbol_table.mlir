// PASSES: symbol-dce
// ERROR: symbol table
func.func @main() {
  "other.scope"() ({
    "other.end"() : () -> ()
  }) : () -> ()
  return
}
