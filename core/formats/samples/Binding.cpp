#include "core/formats/samples/Binding.h"

#include "core/formats/samples/NpyHeader.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace quantlens::samples {
namespace {

constexpr std::string_view labelsName = "y";

std::string quoted(const std::string &name) {
  return "'" + printable(name) + "'";
}

std::string listNames(std::span<const ArraySource> arrays) {
  constexpr size_t longestList = 8;
  std::string list;
  for (const ArraySource &array : arrays.first(std::min(arrays.size(), longestList)))
    list += (list.empty() ? "" : ", ") + quoted(array.name);
  return arrays.size() > longestList ? list + ", ..." : list;
}

Shape shapeOf(const ArraySource &array) {
  return concerning(describe(array),
                    [&] { return readNpyHeader(*array.open(), array.byteCount).shape; });
}

/// `given` as the input takes it, with a batch axis of 1 added if that is what it lacks.
std::optional<Shape> fitShape(Shape given, const Input &input) {
  if (!input.shape)
    return given;
  if (given.size() + 1 == input.shape->size())
    given.insert(given.begin(), 1);
  const auto fits = [](int64_t size, int64_t wanted) { return wanted < 0 || size == wanted; };
  if (!std::ranges::equal(given, *input.shape, fits))
    return std::nullopt;
  return given;
}

/// Why samples that hold the right values in the wrong layout do not fit.
std::string_view adviceOn(const Shape &whole, const Shape &sample, const Input &input) {
  if (sample.size() >= 3 && input.shape->size() == 4) {
    Shape moved = sample;
    std::rotate(moved.end() - 3, moved.end() - 2, moved.end());
    if (fitShape(moved, input))
      return "; the samples look channels-first (NCHW) and the model is channels-last (NHWC), so "
             "transpose them";
    moved = sample;
    std::rotate(moved.end() - 3, moved.end() - 1, moved.end());
    if (fitShape(moved, input))
      return "; the samples look channels-last (NHWC) and the model is channels-first (NCHW), so "
             "transpose them";
  }
  return fitShape(whole, input) ? "; the first axis must count samples, even if there is only one"
                                : "";
}

BoundArray bindArray(const ArraySource &array, const Input &input, bool mayBeOneSample) {
  const Shape whole = shapeOf(array);
  const Shape sample(whole.begin() + (whole.empty() ? 0 : 1), whole.end());
  if (const std::optional<Shape> fitted = fitShape(sample, input); fitted && !whole.empty())
    return {array, whole.front(), *fitted};
  if (const std::optional<Shape> fitted = fitShape(whole, input); fitted && mayBeOneSample)
    return {array, 1, *fitted};
  if (whole.empty())
    fail("{0} is a single number; its first axis must count samples", describe(array));
  if (whole.front() == 0)
    return {array, 0, {}};
  fail("{0} has shape {1}, that is {2} of shape {3}, but input {4} needs {5}{6}", describe(array),
       formatShape(whole), formatCount(whole.front(), "sample"), formatShape(sample),
       quoted(input.names.front()), formatShape(*input.shape), adviceOn(whole, sample, input));
}

const ArraySource *findNamed(std::span<const ArraySource> arrays, const Input &input) {
  for (const std::string &name : input.names)
    if (const auto found = std::ranges::find(arrays, name, &ArraySource::name);
        found != arrays.end())
      return &*found;
  return nullptr;
}

/// Removes the labels from `arrays`, unless an input needs that array.
std::optional<ArraySource> takeLabels(std::vector<ArraySource> &arrays,
                                      std::span<const Input> inputs) {
  const auto found = std::ranges::find(arrays, labelsName, &ArraySource::name);
  const auto claimsName = [](const Input &input) {
    return llvm::is_contained(input.names, labelsName);
  };
  if (found == arrays.end() || arrays.size() == 1 || std::ranges::any_of(inputs, claimsName))
    return std::nullopt;
  ArraySource labels = std::move(*found);
  arrays.erase(found);
  return labels;
}

std::vector<BoundArray> bindInput(std::span<const ArraySource> arrays, const Input &input,
                                  bool isOnlyInput, bool isFolder) {
  if (const ArraySource *named = findNamed(arrays, input))
    return {bindArray(*named, input, isFolder)};
  if (!isOnlyInput || (arrays.size() > 1 && !isFolder)) {
    std::string otherNames;
    for (const std::string &name : llvm::drop_begin(input.names))
      otherNames += " or " + quoted(name);
    fail("no array is named after input {0}{1}; found {2}", quoted(input.names.front()), otherNames,
         listNames(arrays));
  }
  std::vector<BoundArray> bound;
  for (const ArraySource &array : arrays)
    bound.push_back(bindArray(array, input, isFolder));
  return bound;
}

} // namespace

std::string describe(const ArraySource &array) {
  return "array " + quoted(array.name);
}

Binding bindArrays(const std::filesystem::path &path, std::span<const Input> inputs) {
  std::vector<ArraySource> arrays = listArrays(path);
  if (arrays.empty())
    fail("it holds no samples: there is no .npy array in it");
  if (inputs.empty())
    fail("the model has no inputs to take samples");
  const std::optional<ArraySource> labels = takeLabels(arrays, inputs);
  const bool isFolder = std::filesystem::is_directory(path);

  Binding binding;
  for (const Input &input : inputs) {
    std::vector<BoundArray> bound = bindInput(arrays, input, inputs.size() == 1, isFolder);
    int64_t count = 0;
    for (const BoundArray &array : bound)
      count += array.sampleCount;
    if (count == 0)
      fail("{0} holds no samples", describe(bound.front().source));
    if (!binding.arraysByInput.empty() && count != binding.sampleCount)
      fail("{0} holds {1}, but {2} holds {3}", describe(bound.front().source),
           formatCount(count, "sample"), describe(binding.arraysByInput[0].front().source),
           binding.sampleCount);
    std::erase_if(bound, [](const BoundArray &array) { return array.sampleCount == 0; });
    binding.sampleCount = count;
    binding.arraysByInput.push_back(std::move(bound));
  }

  if (labels) {
    const Shape shape = shapeOf(*labels);
    const int64_t count = shape.empty() ? 1 : shape.front();
    if (count != binding.sampleCount)
      fail("{0} holds {1} for {2}", describe(*labels), formatCount(count, "label"),
           formatCount(binding.sampleCount, "sample"));
  }
  return binding;
}

} // namespace quantlens::samples
