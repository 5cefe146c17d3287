quantlens_library(session
  SOURCES ListIr.cpp PassCatalog.cpp PassRunner.cpp Properties.cpp Session.cpp Stages.cpp
          TakeSnapshot.cpp
  PUBLIC quantlens_snapshot
  PRIVATE quantlens_exec quantlens_formats quantlens_passes)
