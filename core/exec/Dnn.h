#pragma once

#include "core/exec/Kernel.h"
#include "core/exec/Window.h"

#include <functional>

/// All that the executor takes from oneDNN. Everything runs on the calling thread alone.
namespace quantlens::exec::dnn {

struct ConvolutionShape {
  int64_t batch = 1;
  int64_t inputChannels = 1;
  int64_t outputChannels = 1;
  int64_t groups = 1;
  /// Two or three.
  std::vector<WindowAxis> axes;

  auto operator<=>(const ConvolutionShape &) const = default;
};

/// One op's convolution: its generated code and packed weights, shared by all threads.
class Convolution {
public:
  struct Operands {
    /// Channels last.
    const float *input;
    /// Output channels first, input channels last.
    const float *weights;
    /// May be null.
    const float *bias;
    float *output;
    Clamp clamp;
    bool areWeightsConstant;
  };

  Convolution();
  ~Convolution();

  /// No size may be 0. Only the shape and the values may differ from one call to the next.
  void run(const ConvolutionShape &shape, const Operands &operands, Call &call);

private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

/// A row-major matrix, or the transpose of one.
struct Matrix {
  const float *data;
  int64_t rowStep;
  bool isTransposed = false;
};

/// product[rows, columns] = left[rows, depth] x right[depth, columns]. Any size may be 0.
void multiply(Matrix left, Matrix right, float *product, int64_t rows, int64_t columns,
              int64_t depth);

/// Without VNNI, oneDNN adds products of bytes in 16 bits, which saturate. What follows must not be
/// used then.
bool multipliesBytesExactly();

/// sums[rows, columns] = left[rows, depth] x the transpose of the int8 weights[columns, depth]
void multiplyBytes(const uint8_t *left, int64_t rows, const Tensor &weights, int32_t *sums);

/// Does that for one `left` after the other.
using ByteProduct = std::function<void(const uint8_t *left)>;

/// The same with generated code and packed weights, shared by all threads.
class PackedBytes {
public:
  explicit PackedBytes(Tensor weights);
  ~PackedBytes();

  ByteProduct bind(Call &call, int64_t rows, int32_t *sums) const;

private:
  struct Cache;
  Tensor weights_;
  std::unique_ptr<Cache> cache_;
};

} // namespace quantlens::exec::dnn
