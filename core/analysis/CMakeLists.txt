quantlens_library(analysis
  SOURCES Calibration.cpp
  PUBLIC quantlens_ir
  PRIVATE quantlens_exec)
