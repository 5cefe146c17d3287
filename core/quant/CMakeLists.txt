quantlens_library(quant
  SOURCES Bias.cpp Loops.cpp Multiplier.cpp Params.cpp Ranges.cpp Regrid.cpp Values.cpp
  PUBLIC quantlens_support
  PRIVATE hwy::hwy)
# A fused multiply-add would round differently from one machine to the next.
target_compile_options(quantlens_quant PRIVATE -ffp-contract=off)
