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

dnnl::stream &threadStream() {
  stayOnThisThread();
  thread_local dnnl::stream stream(cpu());
  return stream;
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

struct WeightLayout {
  Memory pack(const void *weights, dnnl::stream &stream) const {
    Memory given = borrow(givenWeights, weights);
    Memory packed(wantedWeights, cpu());
    dnnl::reorder(given, packed).execute(stream, given, packed);
    return packed;
  }

  Memory::desc givenWeights;
  Memory::desc wantedWeights;
  /// Only where they are constant.
  Memory packedWeights;
};

/// A convolution of one shape.
struct CompiledConvolution : WeightLayout {
  CompiledConvolution(const ConvolutionShape &shape, const Convolution::Operands &operands) {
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
    wantedWeights = chosen.weights_desc();
    primitive = dnnl::convolution_forward(chosen);
  }

  dnnl::convolution_forward::primitive_desc chosen;
  dnnl::convolution_forward primitive;
};

/// A product of bytes with one number of rows.
struct CompiledProduct : WeightLayout {
  CompiledProduct(int64_t rows, const Tensor &weights) {
    using enum Memory::data_type;
    const int64_t columns = weights.dim(0);
    const int64_t depth = weights.dim(1);
    givenWeights = {{depth, columns}, s8, Tag::ba};
    // A convolution would pass its sums through float32, and lose the low bits of large ones.
    const dnnl::matmul::desc wanted({{rows, depth}, u8, Tag::ab}, {{depth, columns}, s8, Tag::any},
                                    {{rows, columns}, s32, Tag::ab});
    chosen = {wanted, attributesFor({}), cpu()};
    wantedWeights = chosen.weights_desc();
    primitive = dnnl::matmul(chosen);
  }

  dnnl::matmul::primitive_desc chosen;
  dnnl::matmul primitive;
};

/// One op's primitives. Those that want one layout share one copy of the weights.
template <typename Key, typename Compiled>
class PrimitiveCache {
public:
  /// `constantWeights` may be null.
  template <typename Operands>
  std::shared_ptr<const Compiled> get(const Key &key, const Operands &operands,
                                      const void *constantWeights, dnnl::stream &stream) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = byKey_.find(key); found != byKey_.end())
      return found->second;
    auto compiled = std::make_shared<Compiled>(key, operands);
    if (constantWeights) {
      if (!packedWeights_ || packedWeights_.get_desc() != compiled->wantedWeights)
        packedWeights_ = compiled->pack(constantWeights, stream);
      compiled->packedWeights = packedWeights_;
    }
    if (byKey_.size() == capacity)
      byKey_.clear();
    return byKey_[key] = compiled;
  }

private:
  /// Samples of ever new shapes must not make memory grow.
  static constexpr size_t capacity = 16;

  std::mutex mutex_;
  std::map<Key, std::shared_ptr<const Compiled>> byKey_;
  Memory packedWeights_;
};

Tensor scratchpadOf(const dnnl::primitive_desc_base &chosen, Call &call) {
  return call.scratch(ElementType::UInt8,
                      {static_cast<int64_t>(chosen.scratchpad_desc().get_size())});
}

} // namespace

struct Convolution::Cache : PrimitiveCache<ConvolutionShape, CompiledConvolution> {};

Convolution::Convolution() : cache_(std::make_unique<Cache>()) {}
Convolution::~Convolution() = default;

void Convolution::run(const ConvolutionShape &shape, const Operands &operands, Call &call) try {
  dnnl::stream &stream = threadStream();
  const auto compiled = cache_->get(
      shape, operands, operands.areWeightsConstant ? operands.weights : nullptr, stream);
  const auto &chosen = compiled->chosen;
  const Tensor scratch = scratchpadOf(chosen, call);
  compiled->primitive.execute(
      stream,
      {{DNNL_ARG_SRC, borrow(chosen.src_desc(), operands.input)},
       {DNNL_ARG_WEIGHTS, operands.areWeightsConstant ? compiled->packedWeights
                                                      : compiled->pack(operands.weights, stream)},
       {DNNL_ARG_BIAS, borrow(chosen.bias_desc(), operands.bias)},
       {DNNL_ARG_DST, borrow(chosen.dst_desc(), operands.output)},
       {DNNL_ARG_SCRATCHPAD, borrow(chosen.scratchpad_desc(), scratch.data())}});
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

bool multipliesBytesExactly() {
  using enum dnnl::cpu_isa;
  static const bool hasVnni =
      llvm::is_contained({avx2_vnni, avx512_core_vnni, avx512_core_bf16, avx512_core_amx},
                         dnnl::get_effective_cpu_isa());
  return hasVnni;
}

void multiplyBytes(const uint8_t *left, int64_t rows, const Tensor &weights, int32_t *sums) {
  stayOnThisThread();
  const int64_t columns = weights.dim(0);
  const int64_t depth = weights.dim(1);
  const int32_t offset = 0;
  if (dnnl::gemm_u8s8s32('N', 'T', 'F', rows, columns, depth, 1, left, depth, 0,
                         weights.data<int8_t>(), depth, 0, 0, sums, columns,
                         &offset) != dnnl::status::success)
    fail("oneDNN refuses to multiply {0}x{1} by {1}x{2}", rows, depth, columns);
}

struct PackedBytes::Cache : PrimitiveCache<int64_t, CompiledProduct> {};

PackedBytes::PackedBytes(Tensor weights)
    : weights_(std::move(weights)), cache_(std::make_unique<Cache>()) {}
PackedBytes::~PackedBytes() = default;

ByteProduct PackedBytes::bind(Call &call, int64_t rows, int32_t *sums) const try {
  dnnl::stream &stream = threadStream();
  const auto compiled = cache_->get(rows, weights_, weights_.data(), stream);
  const auto &chosen = compiled->chosen;
  const Tensor scratch = scratchpadOf(chosen, call);
  // A block takes microseconds, so all that can be is set up once.
  return [compiled, stream, scratch, source = borrow(chosen.src_desc(), nullptr),
          target = borrow(chosen.dst_desc(), sums),
          scratchpad = borrow(chosen.scratchpad_desc(), scratch.data())](const uint8_t *left) {
    source.set_data_handle(const_cast<uint8_t *>(left));
    const dnnl_exec_arg_t arguments[] = {{DNNL_ARG_SRC, source.get()},
                                         {DNNL_ARG_WEIGHTS, compiled->packedWeights.get()},
                                         {DNNL_ARG_DST, target.get()},
                                         {DNNL_ARG_SCRATCHPAD, scratchpad.get()}};
    if (dnnl_primitive_execute(compiled->primitive.get(), stream.get(), std::size(arguments),
                               arguments) != dnnl_success)
      fail("oneDNN fails to multiply its operands");
  };
} catch (const dnnl::error &error) {
  fail("oneDNN refuses it: {0}", error.what());
}

} // namespace quantlens::exec::dnn
