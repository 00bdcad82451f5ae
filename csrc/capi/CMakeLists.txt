# The shared library, its headers, and the CMake package that finds them.
include(CMakePackageConfigHelpers)

file(GLOB capi_sources CONFIGURE_DEPENDS *.cpp)
add_library(stablehlo_fast SHARED ${capi_sources})
add_library(stablehlo_fast::stablehlo_fast ALIAS stablehlo_fast)
target_link_libraries(stablehlo_fast PRIVATE core)
target_compile_options(stablehlo_fast PRIVATE ${SF_WARNINGS})
target_compile_definitions(stablehlo_fast PRIVATE SF_VERSION="${PROJECT_VERSION}")
target_sources(stablehlo_fast PUBLIC FILE_SET HEADERS BASE_DIRS include
               FILES include/stablehlo_fast.h include/stablehlo_fast.hpp)
set_target_properties(stablehlo_fast PROPERTIES
                      CXX_VISIBILITY_PRESET hidden DEFINE_SYMBOL STABLEHLO_FAST_BUILDING)
if(APPLE)
  target_link_options(stablehlo_fast PRIVATE "LINKER:-exported_symbol,_stablehlo_fast_*")
elseif(UNIX)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(stablehlo_fast PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(stablehlo_fast PROPERTIES LINK_DEPENDS ${exports})
endif()

if(SKBUILD)
  # Inside the Python package, where `stablehlo-fast --cmake-dir` looks.
  set(CMAKE_INSTALL_BINDIR stablehlo_fast/bin)
  set(CMAKE_INSTALL_INCLUDEDIR stablehlo_fast/include)
  set(CMAKE_INSTALL_LIBDIR stablehlo_fast/lib)
else()
  include(GNUInstallDirs)
endif()
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/stablehlo_fast)

install(TARGETS stablehlo_fast EXPORT stablehlo_fast FILE_SET HEADERS
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT stablehlo_fast NAMESPACE stablehlo_fast:: FILE stablehlo_fastConfig.cmake
        DESTINATION ${package_dir})
# The interface only grows, so a later version does for an earlier one.
write_basic_package_version_file(stablehlo_fastConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stablehlo_fastConfigVersion.cmake
        DESTINATION ${package_dir})
