# The search sees a model as plain data; only TunableModule knows the IR.
quantlens_library(tuning
  SOURCES
    Candidate.cpp
    ChannelClasses.cpp
    Damage.cpp
    Equalisation.cpp
    Filter.cpp
    Judge.cpp
    LeastSquares.cpp
    Machine.cpp
    Network.cpp
    Outputs.cpp
    RangeSearch.cpp
    Regions.cpp
    Samples.cpp
    Sensitivity.cpp
    Sweep.cpp
    Trials.cpp
    TunableModule.cpp
    Tuner.cpp
    WeightFit.cpp
  PUBLIC quantlens_exec quantlens_snapshot
  PRIVATE quantlens_passes)
target_compile_options(quantlens_tuning PRIVATE -fno-math-errno)
