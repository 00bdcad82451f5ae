cmake_minimum_required(VERSION 3.21)
project(capi_tests LANGUAGES C CXX)

# The oldest standards that the headers promise.
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(stablehlo_fast REQUIRED)
foreach(source error_paths.c drive.cpp)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE stablehlo_fast::stablehlo_fast)
  # CMake would otherwise hide the warnings of an imported target's headers.
  set_target_properties(${name} PROPERTIES NO_SYSTEM_FROM_IMPORTED ON)
endforeach()
