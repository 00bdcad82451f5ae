// Gives each C function bad arguments and bad input. It exits with 1 if any is taken wrongly.
#include <stablehlo_fast.h>
#include <stdio.h>
#include <string.h>

#define CHECK(condition) (failures += check(condition, __LINE__))
#define ACCEPTED(call) CHECK((call) == NULL)
#define REFUSED(call, words) CHECK(is_refusal(call, words))

static const char kModule[] =
    "sdy.mesh @mesh = <[\"x\"=2]>\n"
    "func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{\"x\"}]>}) {\n"
    "  return\n"
    "}\n";

static int check(int holds, int line) {
  if (!holds) fprintf(stderr, "the check on line %d failed\n", line);
  return !holds;
}

static int is_refusal(stablehlo_fast_error* error, const char* words) {
  const int matches = error && strstr(stablehlo_fast_error_cause(error), words);
  if (error && !matches) fprintf(stderr, "%s\n", stablehlo_fast_error_cause(error));
  stablehlo_fast_error_free(error);
  return matches;
}

static stablehlo_fast_error* parse(const char* text, stablehlo_fast_module** result) {
  return stablehlo_fast_parse(text, strlen(text), "in.mlir", result);
}

static int test_parsing(stablehlo_fast_module* sound) {
  int failures = 0;
  stablehlo_fast_module* result = sound;
  stablehlo_fast_error* error = parse("func.func @main() {\n  return %lost : i1\n}", &result);
  CHECK(result == NULL);
  CHECK(error && strcmp(stablehlo_fast_error_file(error), "in.mlir") == 0);
  CHECK(stablehlo_fast_error_line(error) == 2 && stablehlo_fast_error_column(error) == 10);
  REFUSED(error, "%lost");
  REFUSED(parse("sdy.mesh @mesh = <[\"twice\"=2, \"twice\"=2]>", &result), "twice");
  REFUSED(parse("ML\xEFR", &result), "bytecode");
  REFUSED(parse(kModule, NULL), "`result` is null");
  REFUSED(stablehlo_fast_parse(NULL, 1, NULL, &result), "`text` is null");
  REFUSED(stablehlo_fast_parse(kModule, SIZE_MAX, NULL, &result), "4 GiB");
  ACCEPTED(stablehlo_fast_parse("module {} and more", 9, NULL, &result));
  stablehlo_fast_module_free(result);
  return failures;
}

static int test_passes(const stablehlo_fast_module* module) {
  int failures = 0;
  stablehlo_fast_module* result = NULL;
  stablehlo_fast_text* text = NULL;
  stablehlo_fast_error* error = stablehlo_fast_run_pass(module, "fold", NULL, &result);
  CHECK(error && *stablehlo_fast_error_file(error) == 0 && stablehlo_fast_error_line(error) == 0);
  REFUSED(error, "unknown pass \"fold\"");
  REFUSED(stablehlo_fast_run_pass(NULL, "symbol-dce", NULL, &result), "`module` is null");
  REFUSED(stablehlo_fast_run_pass(module, NULL, NULL, &result), "`name` is null");
  REFUSED(stablehlo_fast_run_pass(module, "symbol-dce", NULL, NULL), "`result` is null");
  REFUSED(stablehlo_fast_run_pass(module, "symbol-dce", "xla-rules", &result), "takes none");
  REFUSED(stablehlo_fast_propagate(NULL, NULL, &result), "`module` is null");
  REFUSED(stablehlo_fast_propagate(module, NULL, NULL), "`result` is null");
  REFUSED(stablehlo_fast_propagate(module, "xla-rules=", &result), "true or false");
  REFUSED(stablehlo_fast_propagate(module, "propagation-strategy", &result), "expected basic");
  REFUSED(stablehlo_fast_propagate(module, "=", &result), "no option \"\"");
  REFUSED(stablehlo_fast_verify(NULL), "`module` is null");
  REFUSED(stablehlo_fast_print(NULL, 0, &text), "`module` is null");
  REFUSED(stablehlo_fast_print(module, 4, &text), "flags 4");
  REFUSED(stablehlo_fast_print(module, 0, NULL), "`result` is null");
  return failures;
}

// Frees the module, which its value must outlive.
static int test_values(stablehlo_fast_module* module) {
  const int list = STABLEHLO_FAST_ARGUMENTS;
  int failures = 0;
  size_t count = 1;
  stablehlo_fast_value* value = NULL;
  REFUSED(stablehlo_fast_count_values(NULL, "main", list, &count), "`module` is null");
  CHECK(count == 0);
  REFUSED(stablehlo_fast_count_values(module, NULL, list, &count), "`function` is null");
  REFUSED(stablehlo_fast_count_values(module, "main", list, NULL), "`result` is null");
  REFUSED(stablehlo_fast_count_values(module, "absent", list, &count), "no function");
  REFUSED(stablehlo_fast_count_values(module, "mesh", list, &count), "no function");
  REFUSED(stablehlo_fast_count_values(module, "main", 3, &count), "unknown list");
  REFUSED(stablehlo_fast_get_value(module, "main", -1, 0, &value), "unknown list");
  REFUSED(stablehlo_fast_get_value(module, "main", list, 1, &value), "value 1 is out of range");
  REFUSED(stablehlo_fast_get_value(module, "main", list, SIZE_MAX / 2 + 1, &value), "out of range");
  ACCEPTED(stablehlo_fast_get_value(module, "main", list, 0, &value));
  stablehlo_fast_module_free(module);

  const char* name = NULL;
  int64_t pre_size = 0;
  int64_t size = 0;
  ACCEPTED(stablehlo_fast_value_get_axis(value, 0, 0, &name, &pre_size, &size));
  CHECK(name && strcmp(name, "x") == 0 && pre_size == 1 && size == 2);
  REFUSED(stablehlo_fast_value_get_axis(value, 0, 1, &name, &pre_size, &size), "axis 1");
  CHECK(name == NULL && pre_size == 0 && size == 0);
  REFUSED(stablehlo_fast_value_get_axis(value, 1, 0, &name, &pre_size, &size), "dimension 1");
  REFUSED(stablehlo_fast_value_get_axis(NULL, 0, 0, &name, &pre_size, &size), "`value` is null");
  REFUSED(stablehlo_fast_value_get_axis(value, 0, 0, NULL, &pre_size, &size), "`name` is null");
  REFUSED(stablehlo_fast_value_get_axis(value, 0, 0, &name, NULL, &size), "`pre_size` is null");
  REFUSED(stablehlo_fast_value_get_axis(value, 0, 0, &name, &pre_size, NULL), "`size` is null");
  REFUSED(stablehlo_fast_value_count_axes(value, 1, &count), "dimension 1");
  stablehlo_fast_value_free(value);
  return failures;
}

static int test_null_handles(void) {
  int failures = 0;
  CHECK(!stablehlo_fast_error_cause(NULL) && !stablehlo_fast_error_file(NULL));
  CHECK(!stablehlo_fast_error_line(NULL) && !stablehlo_fast_error_column(NULL));
  CHECK(!stablehlo_fast_text_data(NULL) && !stablehlo_fast_text_size(NULL));
  CHECK(!stablehlo_fast_value_op_name(NULL) && !stablehlo_fast_value_sharding(NULL));
  CHECK(!stablehlo_fast_value_rank(NULL));
  stablehlo_fast_error_free(NULL);
  stablehlo_fast_module_free(NULL);
  stablehlo_fast_text_free(NULL);
  stablehlo_fast_value_free(NULL);
  return failures;
}

int main(void) {
  int failures = test_null_handles();
  stablehlo_fast_module* module = NULL;
  ACCEPTED(parse(kModule, &module));
  failures += test_parsing(module);
  failures += test_passes(module);
  failures += test_values(module);
  return failures != 0;
}
