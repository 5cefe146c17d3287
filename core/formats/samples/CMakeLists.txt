pkg_check_modules(LibZip REQUIRED IMPORTED_TARGET libzip)
find_package(ZLIB REQUIRED)

quantlens_library(samples
  SOURCES
    ArraySource.cpp
    Binding.cpp
    NpyHeader.cpp
    NpzWriter.cpp
    SampleCursor.cpp
    SampleReader.cpp
  PUBLIC quantlens_support
  PRIVATE PkgConfig::LibZip ZLIB::ZLIB)
