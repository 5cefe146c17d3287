quantlens_library(checks
  SOURCES
    Casts.cpp
    Catalog.cpp
    Checks.cpp
    Interface.cpp
    Kernels.cpp
    Ranges.cpp
    Report.cpp
    Samples.cpp
    Targets.cpp
    Tensors.cpp
    Weights.cpp
  PUBLIC quantlens_ir quantlens_snapshot
  PRIVATE quantlens_analysis quantlens_passes)
