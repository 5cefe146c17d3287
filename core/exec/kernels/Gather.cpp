#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

#include <cstring>

namespace quantlens::exec {
namespace {

void gather(Call &call) {
  const Tensor &input = call.input(0);
  const ShapeRef shape = input.shape();
  const ShapeRef indexShape = call.input(1).shape();
  const size_t axis = resolveAxis(call.options().integer("axis"), input.rank());
  const int64_t given = call.options().integer("batch_dims");
  const auto batchRank = static_cast<size_t>(given < 0 ? given + std::ssize(indexShape) : given);
  if (batchRank > axis || indexShape.take_front(batchRank) != shape.take_front(batchRank))
    fail("shapes {0} and {1} do not share {2} batch axes before axis {3}", formatShape(shape),
         formatShape(indexShape), given, axis);
  const Tensor taken = takeAlongAxis(call, input, axis, call.input(1).integers(),
                                     elementCount(shape.take_front(batchRank)));
  call.setOutput(taken.reshaped(joined(
      {shape.take_front(axis), indexShape.drop_front(batchRank), shape.drop_front(axis + 1)})));
}

void embeddingLookup(Call &call) {
  requireRankAtLeast(call.input(1).shape(), 1, "its table");
  call.setOutput(takeAlongAxis(call, call.input(1), 0, call.input(0).integers()));
}

/// The runtime takes any byte to be an int8 with no zero point.
void hybridEmbeddingLookup(Call &call) {
  const Tensor &table = call.input(1);
  requireRankAtLeast(table.shape(), 1, "its table");
  const Shape rows = call.input(0).integers();
  const Tensor stored = takeAlongAxis(call, table, 0, rows);
  const TensorInfo &info = call.inputInfo(1);
  const size_t scaleCount = info.params ? info.params->scales.size() : 0;
  if (scaleCount != 1 && std::cmp_not_equal(scaleCount, table.dim(0)))
    fail("its table has {0} for {1}", formatCount(scaleCount, "scale"),
         formatCount(table.dim(0), "row"));

  float *real = call.allocate(stored.shape()).writable();
  const int64_t width = elementCount(table.shape().drop_front());
  for (const auto [index, row] : llvm::enumerate(rows)) {
    const Affine affine{static_cast<float>(info.params->scales[scaleCount == 1 ? 0 : row])};
    for (const int8_t value : stored.values<int8_t>().subspan(index * width, width))
      *real++ = affine.dequantize(value);
  }
}

/// Indices whose last axis holds coordinates along the first axes of a tensor.
struct Coordinates {
  Coordinates(const Tensor &indices, ShapeRef shape) {
    requireRankAtLeast(indices.shape(), 1, "its list of indices");
    const size_t depth = indices.shape().back();
    requireRankAtLeast(shape, depth, "the tensor that it indexes");
    matrixShape = {elementCount(shape.take_front(depth)), elementCount(shape.drop_front(depth))};
    pickedShape = joined({indices.shape().drop_back(), shape.drop_front(depth)});
    rows.resize(elementCount(indices.shape().drop_back()));
    const Shape coordinates = indices.integers();
    for (const auto [at, coordinate] : llvm::enumerate(coordinates)) {
      const int64_t size = shape[at % depth];
      requireIndex(coordinate, size);
      rows[at / depth] = rows[at / depth] * size + coordinate;
    }
  }

  /// The tensor with the indexed axes as its rows, and the rows that are picked.
  Shape matrixShape;
  Shape rows;
  Shape pickedShape;
};

void gatherNd(Call &call) {
  const Coordinates picks(call.input(1), call.input(0).shape());
  call.setOutput(takeAlongAxis(call, call.input(0).reshaped(picks.matrixShape), 0, picks.rows)
                     .reshaped(picks.pickedShape));
}

/// Updates of the same place add up.
void scatterNd(Call &call) {
  const Tensor &updates = call.input(1);
  Tensor &output = call.allocate(call.input(2).integers());
  const Coordinates picks(call.input(0), output.shape());
  requireShape(updates.shape(), picks.pickedShape, "its list of updates");
  output.fillWithZeros();
  const int64_t length = picks.matrixShape[1];
  visitOrdered(output.type(), [&]<typename T>(T) {
    const T *update = updates.data<T>();
    for (const int64_t row : picks.rows)
      for (T &element : std::span(output.writable<T>() + row * length, length))
        element = element + *update++;
  });
}

void sparseToDense(Call &call) {
  const Tensor &indices = call.input(0);
  const Tensor &values = call.input(2);
  Tensor &output = call.allocate(call.input(1).integers());
  const Coordinates picks(indices.rank() < 2 ? indices.reshaped({indices.count(), 1}) : indices,
                          output.shape());
  requireShape(picks.pickedShape, {std::ssize(picks.rows)}, "what its indices pick");
  if (values.rank() > 0)
    requireCount(values, std::ssize(picks.rows), "its list of values");
  fillWith(output, call.input(3));
  const size_t width = output.width();
  for (const auto [index, row] : llvm::enumerate(picks.rows))
    std::memcpy(output.writable<uint8_t>() + row * width,
                values.data<uint8_t>() + (values.rank() > 0 ? index * width : 0), width);
}

} // namespace

std::span<const Kernel> gatherKernels() {
  static constexpr Kernel kernels[] = {
      {"EMBEDDING_LOOKUP", "i Q -> Q", embeddingLookup},
      {"EMBEDDING_LOOKUP", "i w -> f", hybridEmbeddingLookup},
      {"GATHER", "Q i -> Q", gather},
      {"GATHER_ND", "Q i -> Q", gatherNd},
      {"SCATTER_ND", "i B i -> B", scatterNd},
      {"SCATTER_ND", "i A i -> A", scatterNd},
      {"SPARSE_TO_DENSE", "i i Q Q -> Q", sparseToDense},
  };
  return kernels;
}

} // namespace quantlens::exec
