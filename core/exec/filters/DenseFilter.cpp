#include "core/exec/Quantization.h"
#include "core/exec/filters/ByteMatrix.h"
#include "core/exec/filters/IntegerFilter.h"

#include <llvm/Support/MathExtras.h>

#include <cstring>

// A convolution as products of bytes: each output pixel's window becomes one row of uint8, and each
// filter one column of int8. A 16-bit operand is two planes of bytes. With U and V for the values
// that the bytes spell, and u and v for their zero points,
//   sum (U - u)(V - v) = sum UV - v sum U - u sum (V - v).
namespace quantlens::exec {
namespace {

/// Short runs of bytes are copied in pieces of this size, so buffers have that much to spare.
constexpr int64_t shortRun = 32;

/// An input as planes of unsigned bytes, the least significant first.
struct BytePlanes {
  BytePlanes(Call &call, const Integers &input) {
    const int64_t count = input.values.count();
    visitStored(input.values.type(), [&]<typename T>(T) {
      constexpr int32_t lowest = std::is_signed_v<T> ? -(1 << std::numeric_limits<T>::digits) : 0;
      zeroPoint = int64_t{input.zeroPoint} - lowest;
      // One that lies outside its type gets a second byte, since padding has to spell it.
      const bool isWide = sizeof(T) > 1 || zeroPoint < 0 || zeroPoint > UINT8_MAX;
      if (!isWide)
        return add<T, lowest, 0>(call, input.values.data<T>(), count);
      zeroPoint = int64_t{input.zeroPoint} - INT16_MIN;
      add<T, INT16_MIN, 0>(call, input.values.data<T>(), count);
      add<T, INT16_MIN, 8>(call, input.values.data<T>(), count);
    });
  }

  template <typename T, int32_t Lowest, int Shift>
  void add(Call &call, const T *values, int64_t count) {
    planes.push_back(call.scratch(ElementType::UInt8, {count + shortRun}));
    std::transform(values, values + count, planes.back().writable<uint8_t>(),
                   [](T value) { return static_cast<uint8_t>((value - Lowest) >> Shift); });
  }

  uint8_t paddingOf(size_t plane) const {
    if (zeroPoint < 0 || zeroPoint > UINT16_MAX)
      fail("its input's zero point does not fit into 16 bits");
    return static_cast<uint8_t>(zeroPoint >> (8 * plane));
  }

  llvm::SmallVector<Tensor, 2> planes;
  int64_t zeroPoint = 0;
};

/// Copies the windows of consecutive output pixels into rows.
class WindowGatherer {
public:
  /// It takes `depth` of each pixel's `channels`.
  WindowGatherer(const Windows &windows, int64_t channels, int64_t depth, int64_t rowStep)
      : down_(windows[0]), across_(windows[1]), channels_(channels), depth_(depth),
        rowStep_(rowStep), areTapsAdjacent_(across_.dilation == 1 && depth == channels) {}

  /// The pixels are the rows already.
  bool isNeedless() const {
    const auto isIdentity = [](const WindowAxis &axis) {
      return axis.taps == 1 && axis.input == axis.output && axis.stride == 1;
    };
    return rowStep_ == channels_ && depth_ == channels_ && isIdentity(down_) && isIdentity(across_);
  }

  void gather(const uint8_t *images, uint8_t padding, int64_t first, int64_t count,
              uint8_t *target) const {
    // The last position at which the window ends inside a row, or a negative one.
    const int64_t room = across_.input + across_.padBefore - across_.span();
    const int64_t lastWhole = room < 0 ? -1 : room / across_.stride;
    const bool hasShortRows = areTapsAdjacent_ && across_.taps * depth_ <= 8 * shortRun;
    for (int64_t line = first / across_.output, x = first % across_.output; count > 0;
         ++line, x = 0) {
      const int64_t y = line % down_.output;
      const WindowAxis::Taps rows = down_.tapsInside(y);
      const int64_t top = line / down_.output * down_.input + down_.inputAt(y, 0);
      const int64_t end = std::min(across_.output, x + count);
      count -= end - x;
      while (x < end) {
        const int64_t corner = (top * across_.input + across_.inputAt(x, 0)) * channels_;
        int64_t done = 1;
        if (hasShortRows && rows.end - rows.begin == down_.taps && across_.inputAt(x, 0) >= 0 &&
            x <= lastWhole) {
          done = std::min(end, lastWhole + 1) - x;
          gatherShortWindows(images + corner, done, target);
        } else {
          gatherWindow(images, corner, rows, across_.tapsInside(x), padding, target);
        }
        x += done;
        target += done * rowStep_;
      }
    }
  }

private:
  int64_t sourceRowStep() const { return down_.dilation * across_.input * channels_; }

  /// `corner` is where the window's first tap lies, or would lie, in `images`.
  void gatherWindow(const uint8_t *images, int64_t corner, WindowAxis::Taps rows,
                    WindowAxis::Taps columns, uint8_t padding, uint8_t *target) const {
    const int64_t width = columns.end - columns.begin;
    if (width < across_.taps || rows.end - rows.begin < down_.taps)
      std::memset(target, padding, rowStep_);
    const int64_t tapsPerRun = areTapsAdjacent_ ? width : 1;
    for (int64_t row = rows.begin; row < rows.end; ++row)
      for (int64_t tap = columns.begin; tap < columns.end; tap += tapsPerRun)
        std::memcpy(target + (row * across_.taps + tap) * depth_,
                    images + (corner + row * sourceRowStep() + tap * across_.dilation * channels_),
                    tapsPerRun * depth_);
  }

  /// Whole windows over few channels. Each copy spills into the place of the next.
  void gatherShortWindows(const uint8_t *source, int64_t count, uint8_t *target) const {
    const int64_t rows = down_.taps;
    const int64_t length = across_.taps * depth_;
    const int64_t sourceRow = sourceRowStep();
    const int64_t sourceStep = across_.stride * channels_;
    const int64_t targetStep = rowStep_;
    for (; count > 0; --count, source += sourceStep, target += targetStep)
      for (int64_t row = 0; row < rows; ++row)
        for (int64_t at = 0; at < length; at += shortRun)
          std::memcpy(target + row * length + at, source + row * sourceRow + at, shortRun);
  }

  WindowAxis down_;
  WindowAxis across_;
  int64_t channels_;
  int64_t depth_;
  int64_t rowStep_;
  bool areTapsAdjacent_;
};

class DenseFilter : public IntegerFilter {
public:
  DenseFilter(const Integers &weights, int64_t groups, bool isLasting)
      : groups_(groups), columns_(weights.values.dim(0) / groups),
        groupDepth_(weights.values.shape().back()),
        depth_(weights.values.count() / weights.values.dim(0)),
        rowStep_(static_cast<int64_t>(llvm::alignTo(depth_, ByteMatrix::depthMultiple))),
        planeCount_(static_cast<int64_t>(weights.values.width())),
        zeroPoint_(int64_t{weights.zeroPoint} -
                   (weights.values.type() == ElementType::Int8 ? 0 : 128)),
        weightSums_(weights.values.dim(0), static_cast<int32_t>(-zeroPoint_ * depth_)) {
    std::vector<int64_t> sums(weightSums_.size());
    for (int64_t plane = 0; plane < planeCount_; ++plane) {
      const Tensor bytes = planeOf(weights.values, plane);
      simd::sumRows(bytes.data<int8_t>(), rowStep_, depth_, sums);
      for (const auto [total, sum] : llvm::zip_equal(weightSums_, sums))
        total += static_cast<int32_t>(sum << (8 * plane));
      const int64_t size = columns_ * rowStep_;
      for (int64_t group = 0; group < groups; ++group)
        matrices_.emplace_back(
            Tensor(bytes.type(), {columns_, rowStep_}, bytes.bytes().slice(group * size, size)),
            isLasting);
    }
  }

  void apply(Call &call, const Integers &images, const Windows &windows, bool isWide,
             Sink sink) const override {
    if (images.values.dim(3) != groups_ * groupDepth_)
      fail("its input has {0} channels, but had {1} before", images.values.dim(3),
           groups_ * groupDepth_);
    const BytePlanes input(call, images);
    const WindowGatherer gatherer(windows, images.values.dim(3), groupDepth_, rowStep_);
    const int64_t pixels = images.values.dim(0) * windows[0].output * windows[1].output;
    const int64_t rows = blockRows(pixels);
    const bool needsTotals =
        isWide || zeroPoint_ != 0 || planeCount_ > 1 || input.planes.size() > 1;

    Tensor gathered = call.scratch(ElementType::UInt8, {rows * rowStep_ + shortRun});
    Tensor sums = call.scratch(ElementType::Int32, {rows, columns_});
    Tensor totals = needsTotals ? call.scratch(sumType(isWide), sums.shape()) : sums;
    std::vector<int64_t> rowTerms(zeroPoint_ == 0 ? 0 : rows);

    for (int64_t group = 0; group < groups_; ++group) {
      llvm::SmallVector<dnn::ByteProduct, 2> products;
      for (int64_t plane = 0; plane < planeCount_; ++plane)
        products.push_back(
            matrices_[plane * groups_ + group].bind(call, rows, sums.writable<int32_t>()));

      for (int64_t next = 0; next < pixels; next += rows) {
        // All blocks have one size, so the last may overlap the one before.
        const int64_t first = std::min(next, pixels - rows);
        for (const auto [inputPlane, bytes] : llvm::enumerate(input.planes)) {
          const uint8_t *left = gathered.data<uint8_t>();
          if (gatherer.isNeedless())
            left = bytes.data<uint8_t>() + first * rowStep_;
          else
            gatherer.gather(bytes.data<uint8_t>() + group * groupDepth_,
                            input.paddingOf(inputPlane), first, rows, gathered.writable<uint8_t>());
          simd::sumRows(left, rowStep_, depth_, rowTerms);
          for (int64_t &term : rowTerms)
            term *= -zeroPoint_;
          for (const auto [weightPlane, multiply] : llvm::enumerate(products)) {
            multiply(left);
            const auto shift = static_cast<int>(8 * (inputPlane + weightPlane));
            if (needsTotals)
              simd::addPartialSums({sums.data<int32_t>(), rows, columns_,
                                    weightPlane == 0 && zeroPoint_ != 0 ? rowTerms.data() : nullptr,
                                    shift, shift == 0},
                                   isWide, totals.writable<uint8_t>());
          }
        }
        const int64_t repeated = next - first;
        sink({next, rows - repeated, group * columns_, columns_,
              totals.data<uint8_t>() + repeated * columns_ * totals.width(), columns_, isWide,
              input.zeroPoint, weightSums_.data()});
      }
    }
  }

private:
  /// One byte of each weight as int8, in padded rows. An unsigned byte is lowered by 128.
  Tensor planeOf(const Tensor &weights, int64_t plane) const {
    if (weights.type() == ElementType::Int8 && rowStep_ == depth_)
      return weights;
    Tensor bytes = Tensor::zeros(ElementType::Int8, {weights.dim(0), rowStep_});
    visitStored(weights.type(), [&]<typename T>(T) {
      const int flip = std::is_same_v<T, int8_t> || plane == 1 ? 0 : 0x80;
      const auto shift = static_cast<int>(8 * plane);
      for (int64_t row = 0; row < weights.dim(0); ++row)
        std::ranges::transform(weights.values<T>().subspan(row * depth_, depth_),
                               bytes.writable<int8_t>() + row * rowStep_, [=](T value) {
                                 return static_cast<int8_t>((value >> shift) ^ flip);
                               });
    });
    return bytes;
  }

  /// A block's rows and sums should stay in the first cache, yet be worth reading all weights for.
  int64_t blockRows(int64_t pixels) const {
    constexpr int64_t cacheBytes = 40 << 10;
    constexpr int64_t leastRows = 64;
    const int64_t most = std::max(leastRows, cacheBytes / (rowStep_ + 4 * columns_));
    return llvm::divideCeilSigned(pixels, llvm::divideCeilSigned(pixels, most));
  }

  int64_t groups_;
  /// Of one group.
  int64_t columns_;
  int64_t groupDepth_;
  /// The values in a window, and the same padded.
  int64_t depth_;
  int64_t rowStep_;
  int64_t planeCount_;
  /// Of the values that the planes spell.
  int64_t zeroPoint_;
  std::vector<int32_t> weightSums_;
  /// [planes, groups]
  std::vector<ByteMatrix> matrices_;
};

} // namespace

std::unique_ptr<IntegerFilter> makeDenseFilter(const Integers &weights, int64_t groups,
                                               bool isLasting) {
  return std::make_unique<DenseFilter>(weights, groups, isLasting);
}

} // namespace quantlens::exec
