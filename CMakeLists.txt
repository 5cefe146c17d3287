cmake_minimum_required(VERSION 3.25)

include(cmake/PreferClang.cmake)
# C is enabled because find_package(MLIR) runs C checks.
project(QuantLens VERSION 0.2.0 LANGUAGES C CXX)

option(QUANTLENS_WERROR "Treat warnings in the product's source as errors" OFF)
option(QUANTLENS_TESTS "Build the tests" ON)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(core)
add_subdirectory(images)
add_subdirectory(app)
add_subdirectory(ui)
if(QUANTLENS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
