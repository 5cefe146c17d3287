quantlens_library(recipe
  SOURCES Names.cpp RecipeFile.cpp Rules.cpp
  PUBLIC quantlens_quant)
