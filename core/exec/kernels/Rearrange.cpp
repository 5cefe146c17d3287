#include "core/exec/Quantization.h"
#include "core/exec/kernels/Common.h"
#include "core/exec/kernels/Families.h"

namespace quantlens::exec {
namespace {

/// Sees `source` as having the shape `split`, and reorders those axes.
Tensor shuffle(Call &call, const Tensor &source, ShapeRef split, ShapeRef order) {
  return materialize(call, source.reshaped(split), View::dense(split).permuted(order));
}

void transpose(Call &call) {
  call.setOutput(shuffle(call, call.input(), call.input().shape(), call.input(1).integers()));
}

void broadcastTo(Call &call) {
  const View repeated = View::dense(call.input().shape()).broadcastTo(call.input(1).integers());
  call.setOutput(materialize(call, call.input(), repeated));
}

void tile(Call &call) {
  const Tensor &input = call.input();
  const Shape counts = call.input(1).integers(input.rank(), "its list of multiples");
  Shape single, repeated, shape;
  for (const auto [count, size] : llvm::zip_equal(counts, input.shape())) {
    single.append({1, size});
    repeated.append({count, size});
    shape.push_back(count * size);
  }
  call.setOutput(
      materialize(call, input, View::dense(single).broadcastTo(repeated)).reshaped(shape));
}

void reverse(Call &call) {
  View view = View::dense(call.input().shape());
  for (const int64_t given : call.input(1).integers()) {
    const size_t axis = resolveAxis(given, view.shape.size());
    view = view.sliced(axis, view.shape[axis] - 1, view.shape[axis], -1);
  }
  call.setOutput(materialize(call, call.input(), view));
}

void reverseSequence(Call &call) {
  const Tensor &input = call.input();
  const size_t batchAxis = resolveAxis(call.options().integer("batch_dim"), input.rank());
  const size_t axis = resolveAxis(call.options().integer("seq_dim"), input.rank());
  const Shape lengths = call.input(1).integers(input.dim(batchAxis), "its list of lengths");
  Tensor &output = startFromCopy(call, input);
  const View whole = View::dense(input.shape());
  for (int64_t batch = 0; batch < std::ssize(lengths); ++batch) {
    const View sequence = whole.sliced(batchAxis, batch, 1).sliced(axis, 0, lengths[batch]);
    copyView(input, sequence.sliced(axis, lengths[batch] - 1, lengths[batch], -1), output,
             sequence);
  }
}

/// The amounts before and after each of `rank` axes, which an operand gives in pairs.
struct Margins {
  Margins(const Tensor &pairs, size_t rank) {
    const Shape amounts = pairs.integers(2 * rank, "its list of margins");
    for (const auto [index, amount] : llvm::enumerate(amounts)) {
      if (amount < 0 || amount > maxElementCount)
        fail("it has a margin of {0}", amount);
      (index % 2 == 0 ? before : after).push_back(amount);
    }
  }

  /// Covers a tensor of `rank` whose second axis is the first that has margins.
  void placeAfterBatchAxis(size_t rank) {
    for (Shape *amounts : {&before, &after}) {
      amounts->insert(amounts->begin(), 0);
      amounts->resize(rank);
    }
  }

  /// `shape` with the margins added, or taken off for a `sign` of -1.
  Shape appliedTo(ShapeRef shape, int sign) const {
    Shape sizes(shape);
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      sizes[axis] += sign * (before[axis] + after[axis]);
    return sizes;
  }

  Shape before;
  Shape after;
};

/// Pads with the result's zero point if `value` is left out.
Tensor padded(Call &call, const Tensor &input, const Margins &margins, const Tensor &value) {
  Tensor output = call.scratch(input.type(), margins.appliedTo(input.shape(), 1));
  if (value) {
    fillWith(output, value);
  } else if (const int32_t zeroPoint = affineOf(call.outputInfo()).zeroPoint) {
    Tensor zero = call.scratch(input.type(), {});
    zero.setIntegers({zeroPoint});
    fillWith(output, zero);
  } else {
    output.fillWithZeros();
  }
  copyView(input, View::dense(input.shape()), output,
           View::dense(output.shape()).boxed(margins.before, input.shape()));
  return output;
}

void pad(Call &call) {
  call.setOutput(padded(call, call.input(), {call.input(1), call.input().rank()}, call.input(2)));
}

void mirrorPad(Call &call) {
  Tensor tensor = call.input();
  const Margins margins(call.input(1), tensor.rank());
  const int64_t skipped = call.options().text("mode") == "SYMMETRIC" ? 0 : 1;
  for (size_t axis = tensor.rank(); axis-- > 0;) {
    const int64_t size = tensor.dim(axis);
    const int64_t widest = std::max(margins.before[axis], margins.after[axis]);
    if (widest == 0)
      continue;
    if (widest > size - skipped)
      fail("a margin of {0} cannot be mirrored from an axis of size {1}", widest, size);
    Shape sources;
    for (int64_t at = -margins.before[axis]; at < size + margins.after[axis]; ++at)
      sources.push_back(at < 0 ? skipped - 1 - at : at < size ? at : 2 * size - 1 - skipped - at);
    tensor = takeAlongAxis(call, tensor, axis, sources);
  }
  call.setOutput(tensor);
}

int64_t blocksIn(int64_t size, int64_t block) {
  if (block < 1 || block > maxElementCount || size % block != 0)
    fail("a size of {0} does not divide into blocks of {1}", size, block);
  return size / block;
}

void spaceToDepth(Call &call) {
  const Tensor &input = call.input();
  requireRank(input.shape(), 4, "its input");
  const int64_t block = call.options().integer("block_size");
  const int64_t rows = blocksIn(input.dim(1), block);
  const int64_t columns = blocksIn(input.dim(2), block);
  call.setOutput(shuffle(call, input, {input.dim(0), rows, block, columns, block, input.dim(3)},
                         {0, 1, 3, 2, 4, 5})
                     .reshaped({input.dim(0), rows, columns, input.dim(3) * block * block}));
}

void depthToSpace(Call &call) {
  const Tensor &input = call.input();
  requireRank(input.shape(), 4, "its input");
  const int64_t block = call.options().integer("block_size");
  const int64_t depth = blocksIn(blocksIn(input.dim(3), block), block);
  call.setOutput(shuffle(call, input, joined({input.shape().drop_back(), {block, block, depth}}),
                         {0, 1, 3, 2, 4, 5})
                     .reshaped({input.dim(0), input.dim(1) * block, input.dim(2) * block, depth}));
}

/// The operands of SPACE_TO_BATCH_ND and of its inverse.
struct Blocking {
  explicit Blocking(const Call &call)
      : blocks(call.input(1).integers()), margins(call.input(2), blocks.size()) {
    requireRankAtLeast(call.input().shape(), blocks.size() + 1, "its input");
    margins.placeAfterBatchAxis(call.input().rank());
    rest = call.input().shape().drop_front(blocks.size() + 1);
  }

  Shape blocks;
  Margins margins;
  /// The axes after the blocked ones.
  ShapeRef rest;
};

/// [batch, (size, block)..., rest] becomes [block..., batch, size..., rest].
void spaceToBatch(Call &call) {
  const Blocking blocking(call);
  const Tensor input = padded(call, call.input(), blocking.margins, {});
  Shape split{input.dim(0)}, blockAxes, sizeAxes{0}, sizes;
  for (const auto [index, block] : llvm::enumerate(blocking.blocks)) {
    sizes.push_back(blocksIn(input.dim(index + 1), block));
    sizeAxes.push_back(std::ssize(split));
    blockAxes.push_back(std::ssize(split) + 1);
    split.append({sizes.back(), block});
  }
  sizeAxes.push_back(std::ssize(split));
  split.push_back(elementCount(blocking.rest));
  const int64_t batch = input.dim(0) * elementCount(blocking.blocks);
  call.setOutput(shuffle(call, input, split, joined({blockAxes, sizeAxes}))
                     .reshaped(joined({{batch}, sizes, blocking.rest})));
}

/// [block..., batch, size..., rest] becomes [batch, (size, block)..., rest].
void batchToSpace(Call &call) {
  const Blocking blocking(call);
  const Tensor &input = call.input();
  const int64_t count = std::ssize(blocking.blocks);
  Shape shape(input.shape());
  shape[0] = blocksIn(input.dim(0), elementCount(blocking.blocks));
  const Shape split = joined(
      {blocking.blocks, ShapeRef(shape).take_front(count + 1), {elementCount(blocking.rest)}});
  Shape order{count};
  for (int64_t index = 0; index < count; ++index) {
    order.append({count + 1 + index, index});
    shape[index + 1] *= blocking.blocks[index];
  }
  order.push_back(2 * count + 1);
  const View cropped =
      View::dense(shape).boxed(blocking.margins.before, blocking.margins.appliedTo(shape, -1));
  call.setOutput(materialize(call, shuffle(call, input, split, order), cropped));
}

} // namespace

std::span<const Kernel> rearrangeKernels() {
  static constexpr Kernel kernels[] = {
      {"BATCH_TO_SPACE_ND", "Q i i -> Q", batchToSpace},
      {"BROADCAST_TO", "Q i -> Q", broadcastTo},
      {"DEPTH_TO_SPACE", "Q -> Q", depthToSpace},
      {"MIRROR_PAD", "Q i -> Q", mirrorPad},
      {"PAD", "Q i Q? -> Q", pad},
      {"PADV2", "Q i Q? -> Q", pad},
      {"REVERSE_SEQUENCE", "Q i -> Q", reverseSequence},
      {"REVERSE_V2", "Q i -> Q", reverse},
      {"SPACE_TO_BATCH_ND", "Q i i -> Q", spaceToBatch},
      {"SPACE_TO_DEPTH", "Q -> Q", spaceToDepth},
      {"TILE", "Q i -> Q", tile},
      {"TRANSPOSE", "Q i -> Q", transpose},
  };
  return kernels;
}

} // namespace quantlens::exec
