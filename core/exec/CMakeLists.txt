# oneDNN's own CMake package would also demand OpenCL's and OpenMP's development files.
find_library(QUANTLENS_DNNL dnnl REQUIRED)

quantlens_library(kernels
  SOURCES
    BufferPool.cpp
    Call.cpp
    Cohort.cpp
    ConstantData.cpp
    Dnn.cpp
    Fingerprints.cpp
    FixedFunctions.cpp
    Interpreter.cpp
    KernelSelection.cpp
    Plan.cpp
    Program.cpp
    Pruning.cpp
    Quantization.cpp
    ResultMemory.cpp
    SampleRunner.cpp
    Tensor.cpp
    View.cpp
    filters/ByteMatrix.cpp
    filters/DenseFilter.cpp
    filters/DepthwiseFilter.cpp
    filters/TransposedFilter.cpp
    kernels/Arithmetic.cpp
    kernels/Common.cpp
    kernels/ControlFlow.cpp
    kernels/Conversion.cpp
    kernels/Convolution.cpp
    kernels/Gather.cpp
    kernels/Generator.cpp
    kernels/IntegerLayer.cpp
    kernels/Logic.cpp
    kernels/MatMul.cpp
    kernels/Normalization.cpp
    kernels/Pool.cpp
    kernels/QuantizedArithmetic.cpp
    kernels/QuantizedNormalization.cpp
    kernels/QuantizedRecurrent.cpp
    kernels/QuantizedReduction.cpp
    kernels/QuantizedUnary.cpp
    kernels/Rearrange.cpp
    kernels/Recurrent.cpp
    kernels/Reduction.cpp
    kernels/Resize.cpp
    kernels/Search.cpp
    kernels/Shape.cpp
    kernels/Slice.cpp
    kernels/Tables.cpp
    kernels/Unary.cpp
    kernels/Weights.cpp
    simd/Difference.cpp
    simd/Conversions.cpp
    simd/IntegerMaps.cpp
    simd/IntegerWindows.cpp
    simd/Maps.cpp
    simd/Products.cpp
    simd/Rows.cpp
    simd/Sums.cpp
    simd/Windows.cpp
  PUBLIC quantlens_quant quantlens_samples
  PRIVATE hwy::hwy ${QUANTLENS_DNNL} ${CMAKE_DL_LIBS})
# A model's integers may overflow; they then wrap, as they do on a device.
target_compile_options(quantlens_kernels PRIVATE -fwrapv -fno-math-errno)
# The loops keep vectors in arrays, which those of SVE and RVV cannot be; SSSE3 would add only
# build time.
target_compile_definitions(quantlens_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

quantlens_library(exec
  SOURCES Lowering.cpp Run.cpp SampleInputs.cpp
  PUBLIC quantlens_ir quantlens_kernels)
