#pragma once

#include "core/exec/BufferPool.h"
#include "core/exec/Program.h"

namespace quantlens::analysis {

/// What a tensor's values stand for, as float32. Plain integers and flags stand for themselves.
exec::Tensor realValuesOf(const exec::Tensor &stored, const exec::TensorInfo &info,
                          exec::BufferPool &pool);

/// `values`, which are real or plain integers, as the tensor `info` would hold them.
exec::Tensor storedValuesOf(const exec::Tensor &values, const exec::TensorInfo &info,
                            exec::BufferPool &pool);

} // namespace quantlens::analysis
