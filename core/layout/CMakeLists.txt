# Linked directly, so that Graphviz loads no renderers, fonts or configuration at run time.
find_library(QUANTLENS_DOT_PLUGIN gvplugin_dot_layout HINTS ${GRAPHVIZ_LIBDIR}
             PATH_SUFFIXES graphviz REQUIRED)

quantlens_library(layout
  SOURCES Columns.cpp Dot.cpp Grid.cpp Layout.cpp Nesting.cpp Order.cpp Plan.cpp Routes.cpp Spine.cpp
          Tiers.cpp
  PUBLIC quantlens_support
  PRIVATE PkgConfig::GRAPHVIZ ${QUANTLENS_DOT_PLUGIN})
