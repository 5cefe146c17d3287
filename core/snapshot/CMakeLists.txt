quantlens_library(snapshot
  SOURCES Chains.cpp Changes.cpp Describe.cpp
  PUBLIC quantlens_quant)
