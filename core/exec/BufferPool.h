#pragma once

#include "core/exec/Tensor.h"

#include <memory>

namespace quantlens::exec {

/// Hands out the buffer that was released last, which is the likeliest to be in cache. A buffer
/// returns when its last tensor is gone, on any thread; tensors may outlive the pool.
class BufferPool {
public:
  BufferPool();

  /// Uninitialised.
  Tensor allocate(ElementType type, ShapeRef shape);

private:
  struct Shelves;
  std::shared_ptr<Shelves> shelves_;
};

} // namespace quantlens::exec
