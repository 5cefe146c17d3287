quantlens_library(propagation
  SOURCES GraphDriver.cpp InsertCasts.cpp StateStore.cpp
  PUBLIC quantlens_ir)
