include(cmake/CoreDependencies.cmake)
find_program(QUANTLENS_PYTHON python3 REQUIRED)

add_library(quantlens_llvm_headers INTERFACE)
target_include_directories(quantlens_llvm_headers SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

add_library(quantlens_llvm INTERFACE)
target_link_libraries(quantlens_llvm INTERFACE quantlens_llvm_headers LLVM)
