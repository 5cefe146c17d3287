add_subdirectory(samples)
add_subdirectory(tensorflow)
add_subdirectory(tflite)

quantlens_library(formats
  SOURCES ModelFile.cpp mlir/MlirText.cpp
  PUBLIC quantlens_tflite
  PRIVATE quantlens_tensorflow MLIRParser)
