cmake_minimum_required(VERSION 3.25)
project(QuantLensExample LANGUAGES CXX)

# QuantLens's own build has the target already.
if(NOT TARGET QuantLens::core)
  find_package(QuantLens 0.3 REQUIRED)
endif()

add_executable(prune-and-quantize PruneAndQuantize.cpp)
target_link_libraries(prune-and-quantize PRIVATE QuantLens::core)
