target_sources(quantlens_passes PRIVATE
  Edits.cpp Interface.cpp Masks.cpp Parameters.cpp PinShapes.cpp RepairPass.cpp Scales.cpp
  Structure.cpp Versions.cpp)
