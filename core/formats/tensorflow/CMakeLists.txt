quantlens_generated_folder(folder)
set(generated ${folder}/Wire.pb.h ${folder}/Wire.pb.cc)
add_custom_command(
  OUTPUT ${generated}
  COMMAND protobuf::protoc --cpp_out=${folder} Wire.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS Wire.proto
  VERBATIM)

quantlens_library(tensorflow
  SOURCES Attributes.cpp Checkpoint.cpp Graph.cpp Import.cpp ImportGraph.cpp Knowledge.cpp
          LayerShapes.cpp Library.cpp MovementShapes.cpp Node.cpp NodeTypes.cpp ShapeInference.cpp
          ${generated}
  PUBLIC quantlens_ir protobuf::libprotobuf)
