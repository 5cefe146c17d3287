quantlens_library(testing SOURCES Testing.cpp PUBLIC quantlens_support GTest::gmock)
# Only this file holds the checkout's path, so the compiler cache serves all other tests anywhere.
target_compile_definitions(quantlens_testing PRIVATE
  QUANTLENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" QUANTLENS_BINARY_DIR="${PROJECT_BINARY_DIR}")
