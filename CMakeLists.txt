cmake_minimum_required(VERSION 3.26)
project(stablehlo_fast LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

if(NOT MSVC)
  # Records are built with designated initializers that leave most fields at their defaults.
  set(SF_WARNINGS -Wall -Wextra -Wno-missing-field-initializers)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS csrc/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "csrc/bindings/")
add_library(core STATIC ${core_sources})
target_include_directories(core PUBLIC csrc)
target_compile_options(core PRIVATE ${SF_WARNINGS})
set_target_properties(core PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
file(GLOB binding_sources CONFIGURE_DEPENDS csrc/bindings/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${binding_sources})
target_compile_options(_core PRIVATE ${SF_WARNINGS})
target_link_libraries(_core PRIVATE core)
install(TARGETS _core LIBRARY DESTINATION stablehlo_fast)
