#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"
#include "core/exec/kernels/IntegerLayer.h"
#include "core/exec/kernels/Weights.h"

namespace quantlens::exec {
namespace {

/// Runs as a 1x1 convolution over the input's rows, for which oneDNN packs the weights once.
void fullyConnected(Call &call) {
  const Tensor &input = call.input(0);
  const Tensor &weights = call.input(1);
  requireRank(weights.shape(), 2, "its weight matrix");
  const int64_t units = weights.dim(0);
  const int64_t depth = weights.dim(1);
  const bool keepsRank = call.options().flag("keep_num_dims");
  if (depth == 0 || input.count() % depth != 0 ||
      (keepsRank && (input.rank() == 0 || input.shape().back() != depth)))
    fail("its weights of shape {0} do not fit its input of shape {1}", formatShape(weights.shape()),
         formatShape(input.shape()));

  const int64_t rows = input.count() / depth;
  Tensor &output =
      call.allocate(keepsRank ? joined({input.shape().drop_back(), {units}}) : Shape{rows, units});
  const Windows windows = alongRow(rows);
  if (isFloat(weights.type()))
    applyWeights(call, {1, depth, units, 1, {windows[0], windows[1]}}, weights, output);
  else if (output.count() > 0)
    IntegerLayer::of(call, IntegerLayer::Kind::FullyConnected, [&] {
      return weights.reshaped({units, 1, 1, depth});
    })->apply(call, input.reshaped({1, 1, rows, depth}), windows, output);
}

/// An operand of BATCH_MATMUL: a stack of matrices.
struct Stack {
  Stack(const Tensor &tensor, bool isTransposed) : tensor(tensor), isTransposed(isTransposed) {
    requireRankAtLeast(tensor.shape(), 2, "an operand");
    batch = tensor.shape().drop_back(2);
    rows = tensor.dim(batch.size() + (isTransposed ? 1 : 0));
    columns = tensor.dim(batch.size() + (isTransposed ? 0 : 1));
  }

  dnn::Matrix operator[](int64_t index) const {
    return {tensor.data() + index * rows * columns, tensor.shape().back(), isTransposed};
  }

  /// [matrices, rows, 1, columns], or the same of the transposed matrices.
  Tensor laidOut(Call &call, bool transposes) const {
    const View stored =
        View::dense({elementCount(batch), tensor.dim(batch.size()), 1, tensor.shape().back()});
    return materialize(call, tensor,
                       transposes == isTransposed ? stored : stored.permuted({0, 3, 2, 1}));
  }

  const Tensor &tensor;
  bool isTransposed;
  ShapeRef batch;
  int64_t rows;
  int64_t columns;
};

void multiplyIntegers(Call &call, const Stack &left, const Stack &right, Tensor &output) {
  if (output.type() != left.tensor.type() && output.type() != ElementType::Int32)
    fail("there is no kernel for a result of {0}", nameOf(output.type()));
  if (output.count() == 0)
    return;
  const auto layer = IntegerLayer::of(call, IntegerLayer::Kind::BatchMatMul,
                                      [&] { return right.laidOut(call, /*transposes=*/true); });
  const Tensor rows = left.laidOut(call, /*transposes=*/false);
  if (elementCount(right.batch) == 1) {
    const int64_t count = rows.dim(0) * left.rows;
    return layer->apply(call, rows.reshaped({1, 1, count, left.columns}), alongRow(count), output);
  }
  const ShapeRef batch = output.shape().drop_back(2);
  int64_t next = 0;
  forEachElement(
      [&](int64_t l, int64_t r) {
        Tensor product = partOf(output, next++, {left.rows, right.columns});
        layer->apply(call, partOf(rows, l, {1, 1, left.rows, left.columns}), alongRow(left.rows),
                     product, r);
      },
      View::dense(left.batch).broadcastTo(batch), View::dense(right.batch).broadcastTo(batch));
}

void batchMatMul(Call &call) {
  const Stack left(call.input(0), call.options().flag("adj_x"));
  const Stack right(call.input(1), call.options().flag("adj_y"));
  if (left.columns != right.rows)
    fail("matrices of {0}x{1} and {2}x{3} cannot be multiplied", left.rows, left.columns,
         right.rows, right.columns);
  const Shape batch = broadcastShape(left.batch, right.batch);
  Tensor &output = call.allocate(joined({batch, {left.rows, right.columns}}));
  if (!isFloat(right.tensor.type()))
    return multiplyIntegers(call, left, right, output);
  float *product = output.writable();
  forEachElement(
      [&](int64_t l, int64_t r) {
        dnn::multiply(left[l], right[r], product, left.rows, right.columns, left.columns);
        product += left.rows * right.columns;
      },
      View::dense(left.batch).broadcastTo(batch), View::dense(right.batch).broadcastTo(batch));
}

} // namespace

std::span<const Kernel> matMulKernels() {
  static constexpr Kernel kernels[] = {
      {"BATCH_MATMUL", "f f -> f", batchMatMul},
      {"BATCH_MATMUL", "f c -> f", batchMatMul},
      {"BATCH_MATMUL", "A a -> A", batchMatMul},
      {"BATCH_MATMUL", "c c -> i", batchMatMul},
      {"FULLY_CONNECTED", "f f f? -> f", fullyConnected},
      {"FULLY_CONNECTED", "f w f? -> f", fullyConnected},
      {"FULLY_CONNECTED", "a w i? -> a", fullyConnected},
  };
  return kernels;
}

} // namespace quantlens::exec
