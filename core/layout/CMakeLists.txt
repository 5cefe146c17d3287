quantlens_library(layout
  SOURCES Columns.cpp Grid.cpp Layout.cpp Order.cpp Plan.cpp Routes.cpp Spine.cpp Tiers.cpp
  PUBLIC quantlens_support)
