add_subdirectory(samples)
add_subdirectory(tensorflow)
add_subdirectory(tflite)

quantlens_library(formats
  SOURCES ModelFile.cpp ReadBack.cpp mlir/ExecutorGraphs.cpp mlir/FreezeVariables.cpp mlir/MlirText.cpp mlir/NamesAndSignatures.cpp
          mlir/SchemaSpelling.cpp
  PUBLIC quantlens_tflite
  PRIVATE quantlens_tensorflow MLIRParser)
