quantlens_tablegen(Passes.td Passes.h.inc -gen-pass-decls)

quantlens_library(passes
  SOURCES
    ApplyPatterns.cpp
    ApplyRules.cpp
    Calibrate.cpp
    Clamps.cpp
    CleanUpPatterns.cpp
    EditQuantized.cpp
    FoldConstantPairs.cpp
    KeptFloat.cpp
    Marks.cpp
    MatchRules.cpp
    MixedPrecision.cpp
    NumericVerify.cpp
    PassSupport.cpp
    Passes.cpp
    PostQuantize.cpp
    PrepareDynamicRange.cpp
    PrepareFloatOps.cpp
    PrepareQuantize.cpp
    Quantizable.cpp
    Quantize.cpp
    QuantizeLstm.cpp
    RedundantRanges.cpp
    Reencode.cpp
    Regions.cpp
    SameScale.cpp
    StoreFloat16.cpp
    UnsignedIo.cpp
    ${QUANTLENS_TABLEGEN_OUTPUT}
  PUBLIC quantlens_propagation quantlens_recipe MLIRPass
  PRIVATE quantlens_analysis quantlens_exec MLIRDialectUtils MLIRTransforms)

add_subdirectory(fixes)
add_subdirectory(lowering)

quantlens_tablegen(tensorflow/TfPasses.td TfPasses.h.inc -gen-pass-decls)
target_sources(quantlens_passes PRIVATE
  tensorflow/Calls.cpp tensorflow/FakeQuant.cpp tensorflow/Flex.cpp tensorflow/Lifter.cpp
  tensorflow/LiftSpots.cpp tensorflow/TfQuantize.cpp RangePairs.cpp ${QUANTLENS_TABLEGEN_OUTPUT})
target_link_libraries(quantlens_passes PRIVATE quantlens_tensorflow)
