quantlens_library(snapshot
  SOURCES Describe.cpp
  PUBLIC quantlens_quant)
