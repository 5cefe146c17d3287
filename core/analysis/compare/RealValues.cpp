#include "core/analysis/compare/RealValues.h"

#include "core/exec/Quantization.h"

namespace quantlens::analysis {
using exec::Tensor;

static Tensor converted(const Tensor &values, ElementType type, exec::BufferPool &pool) {
  if (values.type() == type)
    return values;
  if (!isConvertible(values.type()) || !isConvertible(type))
    fail("{0} values cannot be compared with {1} ones", nameOf(values.type()), nameOf(type));
  Tensor result = pool.allocate(type, values.shape());
  convertElements(values.type(), values.data<uint8_t>(), type, result.writable<uint8_t>(),
                  values.count());
  return result;
}

Tensor realValuesOf(const Tensor &stored, const exec::TensorInfo &info, exec::BufferPool &pool) {
  if (!info.params || isFloat(stored.type()))
    return converted(stored, ElementType::Float32, pool);
  Tensor real = pool.allocate(ElementType::Float32, stored.shape());
  exec::dequantize(stored, info, real);
  return real;
}

Tensor storedValuesOf(const Tensor &values, const exec::TensorInfo &info, exec::BufferPool &pool) {
  if (!info.params || !isFloat(values.type()))
    return converted(values, info.type, pool);
  Tensor stored = pool.allocate(info.type, values.shape());
  exec::quantize(converted(values, ElementType::Float32, pool), info, stored);
  return stored;
}

} // namespace quantlens::analysis
