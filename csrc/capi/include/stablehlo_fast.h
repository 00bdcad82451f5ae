// The C interface of stablehlo_fast: C99, and callable from C++. Later versions only add to it.
//
// - A function that can fail returns an error, which the caller frees, or NULL on success. On
//   failure its outputs are NULL or 0. No exception crosses the interface.
// - A pointer argument may be NULL only where its comment says so. Other NULLs are refused with an
//   error; a function that returns no error gives NULL or 0 for them, and `_free` does nothing.
// - Each handle is freed by its own `_free`, in any order. Strings that are read from a handle end
//   with a zero byte, and live as long as it does. They are UTF-8 if the module's own names are.
// - Handles never change, so threads may share them.
#ifndef STABLEHLO_FAST_H
#define STABLEHLO_FAST_H

#include <stddef.h>
#include <stdint.h>

#if !defined(_WIN32)
#define STABLEHLO_FAST_API __attribute__((visibility("default")))
#elif defined(STABLEHLO_FAST_BUILDING)
#define STABLEHLO_FAST_API __declspec(dllexport)
#else
#define STABLEHLO_FAST_API __declspec(dllimport)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct stablehlo_fast_error stablehlo_fast_error;
typedef struct stablehlo_fast_module stablehlo_fast_module;
typedef struct stablehlo_fast_text stablehlo_fast_text;
typedef struct stablehlo_fast_value stablehlo_fast_value;

// The version of the library that is loaded, as "MAJOR.MINOR.PATCH".
STABLEHLO_FAST_API const char* stablehlo_fast_version(void);

// Errors. Lines count from 1, and columns count bytes from 1; both are 0 if there is no place. The
// file is "" if the fault is not in a module.

STABLEHLO_FAST_API const char* stablehlo_fast_error_cause(const stablehlo_fast_error* error);
STABLEHLO_FAST_API const char* stablehlo_fast_error_file(const stablehlo_fast_error* error);
STABLEHLO_FAST_API size_t stablehlo_fast_error_line(const stablehlo_fast_error* error);
STABLEHLO_FAST_API size_t stablehlo_fast_error_column(const stablehlo_fast_error* error);
STABLEHLO_FAST_API void stablehlo_fast_error_free(stablehlo_fast_error* error);

// Modules.

// Copies, parses and verifies `size` bytes of MLIR text. `file` names it in errors, or is NULL.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_parse(const char* text, size_t size,
                                                              const char* file,
                                                              stablehlo_fast_module** result);

// Checks every constraint of MLIR, StableHLO and sdy. Passes check only those of shardings.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_verify(const stablehlo_fast_module* module);

// Runs one pass or pipeline, such as "sdy-basic-propagate". `options` is NULL, or a list like
// "keep-sharding-rules conservative-propagation=true".
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_run_pass(
    const stablehlo_fast_module* module, const char* name, const char* options,
    stablehlo_fast_module** result);

// Runs Shardy's propagation pipeline. `options` is NULL, or a list as above.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_propagate(
    const stablehlo_fast_module* module, const char* options, stablehlo_fast_module** result);

STABLEHLO_FAST_API void stablehlo_fast_module_free(stablehlo_fast_module* module);

// Printing.

enum { STABLEHLO_FAST_PRINT_GENERIC = 1, STABLEHLO_FAST_PRINT_LOCATIONS = 2 };

// `flags` is 0, or those above joined with `|`.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_print(const stablehlo_fast_module* module,
                                                              int flags,
                                                              stablehlo_fast_text** result);
STABLEHLO_FAST_API const char* stablehlo_fast_text_data(const stablehlo_fast_text* text);
STABLEHLO_FAST_API size_t stablehlo_fast_text_size(const stablehlo_fast_text* text);
STABLEHLO_FAST_API void stablehlo_fast_text_free(stablehlo_fast_text* text);

// Values and their shardings.

// The lists of values that a function has.
enum {
  STABLEHLO_FAST_ARGUMENTS = 0,
  STABLEHLO_FAST_RESULTS = 1,
  // Of the ops in it, at any depth but not in a nested module, in the order of the text.
  STABLEHLO_FAST_OP_RESULTS = 2
};

// `function` is a name without its `@`, and `list` is one of the above.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_count_values(
    const stablehlo_fast_module* module, const char* function, int list, size_t* result);
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_get_value(
    const stablehlo_fast_module* module, const char* function, int list, size_t index,
    stablehlo_fast_value** result);

// The op that it belongs to: "func.func" for a function's argument or result.
STABLEHLO_FAST_API const char* stablehlo_fast_value_op_name(const stablehlo_fast_value* value);
// Such as `<@mesh, [{"x"}, {}]>`; NULL if the value has no sharding.
STABLEHLO_FAST_API const char* stablehlo_fast_value_sharding(const stablehlo_fast_value* value);
// 0 unless it has a ranked shape.
STABLEHLO_FAST_API size_t stablehlo_fast_value_rank(const stablehlo_fast_value* value);

// How many axes split a dimension: none if the value has no sharding.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_value_count_axes(
    const stablehlo_fast_value* value, size_t dimension, size_t* result);
// One of them, from major to minor, as `"name":(pre_size)size`. A whole axis has a pre-size of 1
// and the size that its mesh gives it.
STABLEHLO_FAST_API stablehlo_fast_error* stablehlo_fast_value_get_axis(
    const stablehlo_fast_value* value, size_t dimension, size_t index, const char** name,
    int64_t* pre_size, int64_t* size);

STABLEHLO_FAST_API void stablehlo_fast_value_free(stablehlo_fast_value* value);

#ifdef __cplusplus
}
#endif

#endif
