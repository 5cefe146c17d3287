quantlens_library(analysis
  SOURCES
    Calibration.cpp
    CauseText.cpp
    InferCauses.cpp
    PropagationView.cpp
    RangeChoice.cpp
    StreamingHistogram.cpp
    Why.cpp
  PUBLIC quantlens_propagation quantlens_snapshot
  PRIVATE quantlens_exec)
