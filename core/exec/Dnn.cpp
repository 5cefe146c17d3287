#include "core/exec/Dnn.h"

#include <dnnl.hpp>

#include <dlfcn.h>

namespace quantlens::exec::dnn {
namespace {

using Memory = dnnl::memory;
using Tag = Memory::format_tag;

const dnnl::engine &cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

/// Samples already fill the cores, and oneDNN's sums depend on its thread count. The setting is per
/// thread, and is looked up by name to reach whichever OpenMP runtime oneDNN was built with.
void stayOnThisThread() {
  [[maybe_unused]] thread_local const bool isSet = [] {
    if (void *setThreadCount = dlsym(RTLD_DEFAULT, "omp_set_num_threads"))
      reinterpret_cast<void (*)(int)>(setThreadCount)(1);
    return true;
  }();
}

Memory::desc floats(const Memory::dims &sizes, Tag layout) {
  return {sizes, Memory::data_type::f32, layout};
}

Memory borrow(const Memory::desc &description, const void *data) {
  return {description, cpu(), const_cast<void *>(data)};
}

dnnl::primitive_attr attributesFor(Clamp clamp) {
  dnnl::post_ops after;
  if (clamp == Clamp{.low = 0})
    after.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
  else if (clamp != Clamp{})
    after.append_eltwise(1, dnnl::algorithm::eltwise_clip, clamp.low, clamp.high);
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(after);
  // With a scratchpad of its own, a primitive could not be shared between threads.
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

/// A convolution of one shape.
struct Compiled {
  Compiled(const ConvolutionShape &shape, const Convolution::Operands &operands) {
    Memory::dims input{shape.batch, shape.inputChannels};
    Memory::dims output{shape.batch, shape.outputChannels};
    Memory::dims filter{shape.outputChannels / shape.groups, shape.inputChannels / shape.groups};
    Memory::dims strides, gaps, padBefore, padAfter;
    for (const WindowAxis &axis : shape.axes) {
      input.push_back(axis.input);
      output.push_back(axis.output);
      filter.push_back(axis.taps);
      strides.push_back(axis.stride);
      gaps.push_back(axis.dilation - 1);
      padBefore.push_back(axis.padBefore);
      padAfter.push_back(
          std::max<int64_t>(0, axis.inputAt(axis.output - 1, axis.taps - 1) + 1 - axis.input));
    }
    const bool isVolume = shape.axes.size() == 3;
    const Tag channelsLast = isVolume ? Tag::ndhwc : Tag::nhwc;
    Tag filterLayout = channelsLast;
    if (shape.groups > 1) {
      filter.insert(filter.begin(), shape.groups);
      filterLayout = isVolume ? Tag::godhwi : Tag::gohwi;
    }
    givenWeights = floats(filter, filterLayout);

    const dnnl::convolution_forward::desc wanted(
        dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
        floats(input, channelsLast), floats(filter, Tag::any),
        operands.bias ? floats({shape.outputChannels}, Tag::x) : Memory::desc(),
        floats(output, channelsLast), strides, gaps, padBefore, padAfter);
    chosen = {wanted, attributesFor(operands.clamp), cpu()};
    primitive = dnnl::convolution_forward(chosen);
  }

  Memory pack(const float *weights, dnnl::stream &stream) const {
    Memory given = borrow(givenWeights, weights);
    Memory packed(chosen.weights_desc(), cpu());
    dnnl::reorder(given, packed).execute(stream, given, packed);
    return packed;
  }

  Memory::desc givenWeights;
  dnnl::convolution_forward::primitive_desc chosen;
  dnnl::convolution_forward primitive;
  /// Only where they are constant.
  Memory packedWeights;
};

} // namespace

struct Convolution::Cache {
  /// Samples of ever new shapes must not make memory grow.
  static constexpr size_t capacity = 16;

  std::shared_ptr<const Compiled> get(const ConvolutionShape &shape, const Operands &operands,
                                      dnnl::stream &stream) {
    const std::scoped_lock lock(mutex);
    if (const auto found = byShape.find(shape); found != byShape.end())
      return found->second;
    auto compiled = std::make_shared<Compiled>(shape, operands);
    if (operands.areWeightsConstant) {
      if (!packedWeights || packedWeights.get_desc() != compiled->chosen.weights_desc())
        packedWeights = compiled->pack(operands.weights, stream);
      compiled->packedWeights = packedWeights;
    }
    if (byShape.size() == capacity)
      byShape.clear();
    return byShape[shape] = compiled;
  }

  std::mutex mutex;
  std::map<ConvolutionShape, std::shared_ptr<const Compiled>> byShape;
  Memory packedWeights;
};

Convolution::Convolution() : cache_(std::make_unique<Cache>()) {}
Convolution::~Convolution() = default;

void Convolution::run(const ConvolutionShape &shape, const Operands &operands, Call &call) try {
  stayOnThisThread();
  dnnl::stream stream(cpu());
  const std::shared_ptr<const Compiled> compiled = cache_->get(shape, operands, stream);
  const auto &chosen = compiled->chosen;
  const Memory::desc scratchpad = chosen.scratchpad_desc();
  const Tensor scratch =
      call.scratch(ElementType::UInt8, {static_cast<int64_t>(scratchpad.get_size())});
  compiled->primitive.execute(
      stream,
      {{DNNL_ARG_SRC, borrow(chosen.src_desc(), operands.input)},
       {DNNL_ARG_WEIGHTS, operands.areWeightsConstant ? compiled->packedWeights
                                                      : compiled->pack(operands.weights, stream)},
       {DNNL_ARG_BIAS, borrow(chosen.bias_desc(), operands.bias)},
       {DNNL_ARG_DST, borrow(chosen.dst_desc(), operands.output)},
       {DNNL_ARG_SCRATCHPAD, borrow(scratchpad, scratch.data())}});
  stream.wait();
} catch (const dnnl::error &error) {
  fail("oneDNN refuses it: {0}", error.what());
}

void multiply(Matrix left, Matrix right, float *product, int64_t rows, int64_t columns,
              int64_t depth) {
  if (rows == 0 || columns == 0 || depth == 0) {
    std::fill_n(product, rows * columns, 0.0F);
    return;
  }
  stayOnThisThread();
  const auto form = [](const Matrix &matrix) { return matrix.isTransposed ? 'T' : 'N'; };
  if (dnnl::sgemm(form(left), form(right), rows, columns, depth, 1, left.data, left.rowStep,
                  right.data, right.rowStep, 0, product, columns) != dnnl::status::success)
    fail("oneDNN refuses to multiply {0}x{1} by {1}x{2}", rows, depth, columns);
}

} // namespace quantlens::exec::dnn
