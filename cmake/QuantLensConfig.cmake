# find_package(QuantLens) gives the target QuantLens::core.

# find_package(MLIR) runs C checks.
enable_language(C)
include(${CMAKE_CURRENT_LIST_DIR}/CoreDependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/QuantLensTargets.cmake)
