// propagate FILE: prints a module with its shardings propagated.
#include <fstream>
#include <iostream>
#include <iterator>
#include <stablehlo_fast.hpp>
#include <stdexcept>
#include <string>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: propagate FILE\n";
    return 2;
  }
  try {
    const std::string path = argv[1];
    std::ifstream file(path, std::ios::binary);
    if (!file) throw std::runtime_error(path + ": cannot open it");
    const std::string text(std::istreambuf_iterator<char>(file), {});

    const auto module = stablehlo_fast::Module::parse(text, path);
    std::cout << module.propagate().to_text() << std::flush;
    if (!std::cout) throw std::runtime_error("cannot write to standard output");
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
