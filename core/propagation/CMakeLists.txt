quantlens_library(propagation
  SOURCES DeviceTarget.cpp GraphDriver.cpp InsertCasts.cpp RegionContext.cpp Rules.cpp StateStore.cpp
  PUBLIC quantlens_ir)
