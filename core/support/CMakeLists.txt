quantlens_library(support
  SOURCES Bytes.cpp Digest.cpp ElementType.cpp Elements.cpp File.cpp JsonFields.cpp NearestNames.cpp Text.cpp
  PUBLIC quantlens_llvm Threads::Threads)
