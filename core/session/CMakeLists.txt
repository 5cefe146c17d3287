quantlens_library(session
  SOURCES
    CutOut.cpp
    ExportRequest.cpp
    History.cpp
    ImportText.cpp
    ListIr.cpp
    Measurements.cpp
    PackedOptions.cpp
    ModelFiles.cpp
    PassCatalog.cpp
    PassRunner.cpp
    Project.cpp
    Properties.cpp
    Session.cpp
    SessionCompare.cpp
    SessionEdits.cpp
    SessionExport.cpp
    SessionFile.cpp
    SessionFindings.cpp
    SessionSamples.cpp
    SessionSides.cpp
    SessionSteps.cpp
    SessionTuning.cpp
    SessionWeights.cpp
    Stages.cpp
    TakeSnapshot.cpp
  PUBLIC quantlens_recipe quantlens_snapshot
  PRIVATE quantlens_analysis quantlens_checks quantlens_exec quantlens_formats quantlens_passes
    quantlens_tensorflow quantlens_tuning -l:libflatbuffers.a)
