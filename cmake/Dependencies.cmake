find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/mlir)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

add_library(quantlens_llvm_headers INTERFACE)
target_include_directories(quantlens_llvm_headers SYSTEM INTERFACE
                           ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})

add_library(quantlens_llvm INTERFACE)
target_link_libraries(quantlens_llvm INTERFACE quantlens_llvm_headers LLVM)
