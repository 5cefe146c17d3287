add_test(NAME lit
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit --verbose --succinct ${CMAKE_CURRENT_SOURCE_DIR}
          --param programs=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
          --param llvm=${LLVM_TOOLS_BINARY_DIR}
          --param scratch=${CMAKE_CURRENT_BINARY_DIR})
