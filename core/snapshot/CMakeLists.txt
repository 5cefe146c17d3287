quantlens_library(snapshot
  SOURCES
    Chains.cpp
    Changes.cpp
    Comparison.cpp
    Contrasts.cpp
    Describe.cpp
    Differences.cpp
    ExportSummary.cpp
    Likeness.cpp
    Matching.cpp
    Outline.cpp
    ReferenceDoubt.cpp
    Targets.cpp
  PUBLIC quantlens_quant)
