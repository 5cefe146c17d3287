quantlens_library(snapshot
  SOURCES
    Chains.cpp
    Changes.cpp
    Comparison.cpp
    Describe.cpp
  PUBLIC quantlens_quant)
