quantlens_library(report
  SOURCES
    ComparisonReport.cpp
    Csv.cpp
    Html.cpp
    Json.cpp
    Plots.cpp
    Text.cpp
    Wording.cpp
  PUBLIC quantlens_snapshot
  PRIVATE quantlens_drawing)
