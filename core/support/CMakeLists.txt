quantlens_library(support
  SOURCES AtomicFile.cpp Bytes.cpp Digest.cpp ElementType.cpp Elements.cpp File.cpp FileKind.cpp
          JsonFields.cpp Limits.cpp NearestNames.cpp Parallel.cpp Text.cpp
  PUBLIC quantlens_llvm Threads::Threads)
