quantlens_library(snapshot
  SOURCES
    Chains.cpp
    Changes.cpp
    Comparison.cpp
    Describe.cpp
    ReferenceDoubt.cpp
    Targets.cpp
  PUBLIC quantlens_quant)
