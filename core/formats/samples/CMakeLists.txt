find_program(QUANTLENS_FLATC flatc REQUIRED)

quantlens_generated_folder(folder)
add_custom_command(
  OUTPUT ${folder}/Metadata_generated.h
  COMMAND ${QUANTLENS_FLATC} --cpp --scoped-enums --no-warnings -o ${folder}
          ${CMAKE_CURRENT_SOURCE_DIR}/Metadata.fbs
  DEPENDS Metadata.fbs
  VERBATIM)

quantlens_library(samples
  SOURCES
    Array.cpp
    ArraySource.cpp
    Binding.cpp
    Fitting.cpp
    Folder.cpp
    Labels.cpp
    Metadata.cpp
    Normalisation.cpp
    NpyHeader.cpp
    NpyWriter.cpp
    NpzWriter.cpp
    Pixels.cpp
    RandomSamples.cpp
    SampleCursor.cpp
    SampleReader.cpp
    Survey.cpp
    ${folder}/Metadata_generated.h
  PUBLIC quantlens_support
  PRIVATE PkgConfig::LibZip ZLIB::ZLIB)
