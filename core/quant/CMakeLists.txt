quantlens_library(quant
  SOURCES Params.cpp
  PUBLIC quantlens_support)
