# The built programs as a user meets them, judged by Python's own parsers.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME programs.${name} COMMAND ${QUANTLENS_PYTHON} -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST programs.${name} PROPERTY ENVIRONMENT
               QUANTLENS_BUILD=${PROJECT_BINARY_DIR} QUANTLENS_LLVM_BIN=${LLVM_TOOLS_BINARY_DIR}
               CXX=${CMAKE_CXX_COMPILER} CC=${CMAKE_C_COMPILER})
endforeach()
