find_program(QUANTLENS_FLATC flatc REQUIRED)
quantlens_generated_folder(folder)
set(generated ${folder}/Wire_generated.h ${folder}/Wire_bfbs_generated.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${QUANTLENS_FLATC} --cpp --scoped-enums --gen-mutable --bfbs-gen-embed --no-warnings
          -o ${folder} ${CMAKE_CURRENT_SOURCE_DIR}/Wire.fbs
  DEPENDS Wire.fbs
  VERBATIM)

quantlens_library(tflite
  SOURCES AppendedZip.cpp Export.cpp ExportBuffers.cpp ExportSubgraph.cpp ExportTensor.cpp Import.cpp
          ImportSubgraph.cpp ImportTensor.cpp ModelReader.cpp ModelWriter.cpp Reflection.cpp
          ${generated}
  PUBLIC quantlens_ir)
