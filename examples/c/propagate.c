// propagate FILE: prints a module with its shardings propagated.
#include <stablehlo_fast.h>
#include <stdio.h>
#include <stdlib.h>

// Returns NULL, with errno set, on failure.
static char* read_all(FILE* file, size_t* size) {
  char* data = NULL;
  *size = 0;
  for (size_t capacity = 1 << 16;; capacity *= 2) {
    char* grown = realloc(data, capacity);
    if (!grown) break;
    data = grown;
    *size += fread(data + *size, 1, capacity - *size, file);
    if (ferror(file)) break;
    if (*size < capacity) return data;
  }
  free(data);
  return NULL;
}

static void print_error(const stablehlo_fast_error* error) {
  const char* file = stablehlo_fast_error_file(error);
  fprintf(stderr, "error: %s", file);
  if (stablehlo_fast_error_line(error)) {
    fprintf(stderr, ":%zu:%zu", stablehlo_fast_error_line(error),
            stablehlo_fast_error_column(error));
  }
  fprintf(stderr, "%s%s\n", *file ? ": " : "", stablehlo_fast_error_cause(error));
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: propagate FILE\n", stderr);
    return 2;
  }
  size_t size = 0;
  FILE* file = fopen(argv[1], "rb");
  char* source = file ? read_all(file, &size) : NULL;
  if (!source) perror(argv[1]);
  if (file) fclose(file);
  if (!source) return 2;

  stablehlo_fast_module* module = NULL;
  stablehlo_fast_module* propagated = NULL;
  stablehlo_fast_text* text = NULL;
  stablehlo_fast_error* error = stablehlo_fast_parse(source, size, argv[1], &module);
  if (!error) error = stablehlo_fast_propagate(module, NULL, &propagated);
  if (!error) error = stablehlo_fast_print(propagated, 0, &text);

  int status = 2;
  if (error) {
    print_error(error);
  } else if (fputs(stablehlo_fast_text_data(text), stdout) == EOF || fflush(stdout) == EOF) {
    perror("standard output");
  } else {
    status = 0;
  }

  stablehlo_fast_error_free(error);
  stablehlo_fast_text_free(text);
  stablehlo_fast_module_free(propagated);
  stablehlo_fast_module_free(module);
  free(source);
  return status;
}
