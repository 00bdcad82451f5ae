// Lets the Python tests call the C++ wrapper, on the module in standard input:
//   drive version | generic | locations | values FUNCTION | propagate OPTIONS | PASS OPTIONS
#include <iostream>
#include <iterator>
#include <stablehlo_fast.hpp>
#include <string>

namespace {

using stablehlo_fast::Module;
using stablehlo_fast::ValueList;

void print_values(const Module& module, const std::string& function) {
  for (const ValueList list : {ValueList::kArguments, ValueList::kResults, ValueList::kOpResults}) {
    for (size_t index = 0; index < module.count_values(function, list); ++index) {
      const stablehlo_fast::Value value = module.value(function, list, index);
      std::cout << value.op_name << ' ' << value.sharding.value_or("none");
      for (const auto& axes : value.axes) {
        std::cout << " /";
        for (const stablehlo_fast::Axis& axis : axes) {
          std::cout << ' ' << axis.name << ':' << axis.pre_size << ':' << axis.size;
        }
      }
      std::cout << '\n';
    }
  }
}

void drive(const std::string& action, const std::string& argument) {
  const auto module = Module::parse(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  if (action == "version") {
    std::cout << stablehlo_fast::version();
  } else if (action == "generic" || action == "locations") {
    std::cout << module.to_text({action == "generic", action == "locations"});
  } else if (action == "values") {
    print_values(module, argument);
  } else {
    const Module result =
        action == "propagate" ? module.propagate(argument) : module.run_pass(action, argument);
    result.verify();
    std::cout << result.to_text();
  }
}

}  // namespace

int main(int argc, char** argv) {
  try {
    drive(argv[1], argc > 2 ? argv[2] : "");
  } catch (const stablehlo_fast::Error& error) {
    std::cerr << error.what();
    return 2;
  }
}
