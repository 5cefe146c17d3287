cmake_minimum_required(VERSION 3.25)

include(cmake/PreferClang.cmake)
# C is enabled because find_package(MLIR) runs C checks.
project(QuantLens VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "Debugger for neural-network quantization")

option(QUANTLENS_WERROR "Treat warnings in the product's source as errors" OFF)
option(QUANTLENS_TESTS "Build the tests" ON)

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
add_subdirectory(images)
add_subdirectory(app)
add_subdirectory(ui)
add_subdirectory(packaging)
if(QUANTLENS_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
