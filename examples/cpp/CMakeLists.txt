# cmake -S . -B build -Dstablehlo_fast_DIR="$(stablehlo-fast --cmake-dir)" && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(propagate LANGUAGES CXX)

find_package(stablehlo_fast 0.1 REQUIRED)
add_executable(propagate propagate.cpp)
target_compile_features(propagate PRIVATE cxx_std_17)
target_link_libraries(propagate PRIVATE stablehlo_fast::stablehlo_fast)

if(WIN32) # It looks for libraries beside the program.
  add_custom_command(TARGET propagate POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy
                     $<TARGET_FILE:stablehlo_fast::stablehlo_fast> $<TARGET_FILE_DIR:propagate>)
endif()
