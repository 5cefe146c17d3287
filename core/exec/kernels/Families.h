#pragma once

#include "core/exec/Kernel.h"

#include <array>

/// Each family is one file in this folder, which ends with the table of its kernels.
namespace quantlens::exec {

std::span<const Kernel> arithmeticKernels();
std::span<const Kernel> controlFlowKernels();
std::span<const Kernel> conversionKernels();
std::span<const Kernel> convolutionKernels();
std::span<const Kernel> gatherKernels();
std::span<const Kernel> generatorKernels();
std::span<const Kernel> logicKernels();
std::span<const Kernel> matMulKernels();
std::span<const Kernel> normalizationKernels();
std::span<const Kernel> poolKernels();
std::span<const Kernel> quantizedArithmeticKernels();
std::span<const Kernel> quantizedNormalizationKernels();
std::span<const Kernel> quantizedRecurrentKernels();
std::span<const Kernel> quantizedReductionKernels();
std::span<const Kernel> quantizedUnaryKernels();
std::span<const Kernel> rearrangeKernels();
std::span<const Kernel> recurrentKernels();
std::span<const Kernel> reductionKernels();
std::span<const Kernel> resizeKernels();
std::span<const Kernel> searchKernels();
std::span<const Kernel> shapeKernels();
std::span<const Kernel> sliceKernels();
std::span<const Kernel> unaryKernels();

/// The quantized ones come last, as they would also accept integers that have no scale.
inline constexpr std::array kernelFamilies = {arithmeticKernels,
                                              controlFlowKernels,
                                              conversionKernels,
                                              convolutionKernels,
                                              gatherKernels,
                                              generatorKernels,
                                              logicKernels,
                                              matMulKernels,
                                              normalizationKernels,
                                              poolKernels,
                                              rearrangeKernels,
                                              recurrentKernels,
                                              reductionKernels,
                                              resizeKernels,
                                              searchKernels,
                                              shapeKernels,
                                              sliceKernels,
                                              unaryKernels,
                                              quantizedArithmeticKernels,
                                              quantizedNormalizationKernels,
                                              quantizedRecurrentKernels,
                                              quantizedReductionKernels,
                                              quantizedUnaryKernels};

} // namespace quantlens::exec
