quantlens_library(analysis
  SOURCES
    Calibration.cpp
    CauseText.cpp
    Compare.cpp
    InferCauses.cpp
    KernelRules.cpp
    NeedlessCasts.cpp
    OpView.cpp
    PropagationView.cpp
    RangeChoice.cpp
    StreamingHistogram.cpp
    Why.cpp
    compare/Blame.cpp
    compare/ErrorSums.cpp
    compare/Gains.cpp
    compare/LayerMeter.cpp
    compare/Layers.cpp
    compare/Lockstep.cpp
    compare/Measure.cpp
    compare/Network.cpp
    compare/OutputMeter.cpp
    compare/Pairing.cpp
    compare/RealValues.cpp
    compare/Twin.cpp
    compare/WeightErrors.cpp
  PUBLIC quantlens_propagation quantlens_snapshot
  PRIVATE quantlens_exec)
