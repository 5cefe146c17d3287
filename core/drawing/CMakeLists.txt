quantlens_library(drawing
  SOURCES
    BandIndex.cpp
    Canvas.cpp
    Card.cpp
    ErrorMap.cpp
    FindingMarks.cpp
    Heat.cpp
    Labels.cpp
    Legend.cpp
    Marks.cpp
    Paint.cpp
    Palette.cpp
    Scene.cpp
    StateMap.cpp
    Svg.cpp
    Ticks.cpp
  PUBLIC quantlens_layout quantlens_snapshot)
