#include "core/snapshot/Contrasts.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <cmath>

namespace quantlens::snapshot {
namespace {

constexpr const char *absent = "none";

/// As a file holds them. NaN is the same as NaN.
bool areSame(double a, double b) {
  return static_cast<float>(a) == static_cast<float>(b) || (std::isnan(a) && std::isnan(b));
}

/// With as many digits as it takes to tell them apart.
std::pair<std::string, std::string> formatApart(double a, double b) {
  int digits = 4;
  while (digits < 9 && !areSame(a, b) && formatNumber(a, digits) == formatNumber(b, digits))
    ++digits;
  return {formatNumber(a, digits), formatNumber(b, digits)};
}

/// How values are held: by one tensor, or by a constant and each of its casts in turn.
struct Encoding {
  std::string describe() const {
    std::string text = llvm::join(
        llvm::map_range(types, [](ElementType type) { return std::string(nameOf(type)); }), " → ");
    return params ? text + ", " + snapshot::describe(*params) : text;
  }

  llvm::SmallVector<ElementType, 3> types;
  /// The last that there are.
  const quant::Params *params = nullptr;
};

Encoding encodingOf(const Tensor &tensor) {
  return {{tensor.type}, tensor.params ? &*tensor.params : nullptr};
}

/// A node, with all that it takes to describe it.
struct Subject {
  Subject(const Outline &outline, Index vertex)
      : outline(outline), index(outline[vertex].graph), graph(outline.graphOf(vertex)),
        node(*outline[vertex].node) {}

  Index operand(size_t position) const {
    return position < node.inputs.size() ? node.inputs[position].tensor : none;
  }
  bool isConstant(Index tensor) const {
    return tensor != none && graph.tensors[tensor].constant != none;
  }
  Outline::Link sourceOf(Index tensor) const {
    return tensor == none ? Outline::Link() : outline.sourceOf(index, tensor);
  }

  Encoding encodingOfConstant(Index tensor) const {
    Encoding encoding = encodingOf(graph.tensors[tensor]);
    while (graph.tensors[tensor].producer != none) {
      tensor = graph.nodes[graph.tensors[tensor].producer].inputs.front().tensor;
      encoding.types.insert(encoding.types.begin(), graph.tensors[tensor].type);
      if (!encoding.params)
        encoding.params = encodingOf(graph.tensors[tensor]).params;
    }
    return encoding;
  }

  std::string describeResult() const {
    const std::span<const Index> given = tensorsGivenBy(node);
    if (given.empty())
      return node.type;
    const Tensor &tensor = graph.tensors[given.front()];
    return describeShape(tensor) + " " + encodingOf(tensor).describe();
  }

  std::string describeOperand(Index tensor) const {
    if (tensor == none)
      return absent;
    const Outline::Link source = sourceOf(tensor);
    if (source.vertex == none)
      return formatted("{0} {1} constant", describeShape(graph.tensors[tensor]),
                       nameOf(graph.tensors[tensor].type));
    const Node &producer = *outline[source.vertex].node;
    return formatted("{0}{1} #{2}",
                     producer.outputs.size() > 1 ? formatted("result {0} of ", source.port) : "",
                     producer.type, producer.id);
  }

  const Outline &outline;
  Index index;
  const Graph &graph;
  const Node &node;
};

/// How far apart a tensor's neighbouring values are, near `value`.
double stepOf(const Tensor &tensor, double value) {
  if (tensor.params && !tensor.params->scales.empty() && !isFloat(tensor.type))
    return std::ranges::max(tensor.params->scales);
  // Wide enough for bfloat16, and for the smallest float16 values.
  return isFloat(tensor.type) ? std::abs(value) / 128 + 1e-7 : 0;
}

class Contraster {
public:
  Contraster(const Subject &left, const Subject &right, const Matching &matching)
      : left_(left), right_(right), matching_(matching) {}

  std::vector<Contrast> run() {
    if (left_.node.type != right_.node.type)
      add(Aspect::Type, "op", left_.node.type, right_.node.type);
    compareResults();
    compareOperands();
    // Another op spells its options in other words.
    if (left_.node.type == right_.node.type)
      compareOptions();
    return std::move(found_);
  }

private:
  void add(Aspect aspect, std::string subject, std::string left, std::string right) {
    found_.push_back({aspect, std::move(subject), std::move(left), std::move(right)});
  }

  void compareResults() {
    const std::span<const Index> ours = tensorsGivenBy(left_.node);
    const std::span<const Index> theirs = tensorsGivenBy(right_.node);
    if (ours.size() != theirs.size())
      add(Aspect::Shape, "results", std::to_string(ours.size()), std::to_string(theirs.size()));
    for (size_t result = 0; result < std::min(ours.size(), theirs.size()); ++result) {
      const Tensor &a = left_.graph.tensors[ours[result]];
      const Tensor &b = right_.graph.tensors[theirs[result]];
      const std::string subject = ours.size() > 1 ? "result " + std::to_string(result) : "result";
      compareEncodings(subject, encodingOf(a), encodingOf(b));
      if (a.shape != b.shape)
        add(Aspect::Shape, subject, describeShape(a), describeShape(b));
      if (left_.node.kind == NodeKind::Range && a.range && b.range && a.range != b.range) {
        const auto low = formatApart(a.range->min, b.range->min);
        const auto high = formatApart(a.range->max, b.range->max);
        add(Aspect::Scale, "range", low.first + " to " + high.first,
            low.second + " to " + high.second);
      }
    }
  }

  void compareEncodings(const std::string &subject, const Encoding &a, const Encoding &b) {
    if (a.types != b.types)
      add(Aspect::Type, subject, a.describe(), b.describe());
    else if (a.params && b.params)
      compareParams(subject, *a.params, *b.params);
    else if (a.params || b.params)
      add(Aspect::Scale, subject, a.describe(), b.describe());
  }

  void compareParams(const std::string &subject, const quant::Params &a, const quant::Params &b) {
    const size_t count = a.scales.size();
    if (count != b.scales.size() || (count > 1 && a.axis != b.axis)) {
      add(Aspect::Scale, subject, describe(a), describe(b));
      return;
    }
    const auto zeroPointOf = [](const quant::Params &params, size_t channel) {
      return params.zeroPoints.empty()
                 ? 0
                 : params.zeroPoints[std::min(channel, params.zeroPoints.size() - 1)];
    };
    for (size_t channel = 0; channel < count; ++channel) {
      if (areSame(a.scales[channel], b.scales[channel]) &&
          zeroPointOf(a, channel) == zeroPointOf(b, channel))
        continue;
      const auto [ours, theirs] = formatApart(a.scales[channel], b.scales[channel]);
      add(Aspect::Scale, count > 1 ? formatted("{0}, channel {1}", subject, channel) : subject,
          formatted("scale {0}, zero point {1}", ours, zeroPointOf(a, channel)),
          formatted("scale {0}, zero point {1}", theirs, zeroPointOf(b, channel)));
      return;
    }
  }

  /// An op that one side lacks is a difference of its own, and not also one of its readers.
  bool areRewired(Index ours, Index theirs) const {
    const Outline::Link a = left_.sourceOf(ours);
    const Outline::Link b = right_.sourceOf(theirs);
    if (a.vertex == none || b.vertex == none)
      return a.vertex != b.vertex || (ours == none) != (theirs == none);
    if (matching_.ofLeft[a.vertex] == b.vertex)
      return a.port != b.port;
    return matching_.ofLeft[a.vertex] != none && matching_.ofRight[b.vertex] != none;
  }

  void compareOperands() {
    // The op that reads a cast answers for its source.
    if (left_.node.kind != NodeKind::Op && left_.node.kind != NodeKind::Output)
      return;
    const size_t count = std::max(left_.node.inputs.size(), right_.node.inputs.size());
    const auto rewiredAmongTwo = [&](size_t first) {
      return areRewired(left_.operand(0), right_.operand(first)) +
             areRewired(left_.operand(1), right_.operand(1 - first));
    };
    const bool areSwapped =
        count == 2 && isCommutative(left_.node.type) && rewiredAmongTwo(1) < rewiredAmongTwo(0);
    for (size_t position = 0; position < count; ++position) {
      const Index ours = left_.operand(areSwapped ? 1 - position : position);
      const Index theirs = right_.operand(position);
      if (left_.isConstant(ours) && right_.isConstant(theirs))
        compareConstants(nameOfOperand(position), ours, theirs);
      else if (areRewired(ours, theirs))
        add(Aspect::Inputs, nameOfOperand(position), left_.describeOperand(ours),
            right_.describeOperand(theirs));
    }
  }

  std::string nameOfOperand(size_t position) const {
    for (const Node *node : {&right_.node, &left_.node})
      if (position < node->inputs.size() && !node->inputs[position].role.empty() &&
          llvm::count_if(
              node->inputs,
              [&](const Port &input) { return input.role == node->inputs[position].role; }) == 1)
        return node->inputs[position].role;
    return "operand " + std::to_string(position);
  }

  void compareConstants(const std::string &subject, Index ours, Index theirs) {
    compareEncodings(subject, left_.encodingOfConstant(ours), right_.encodingOfConstant(theirs));
    const Index storedOurs = left_.graph.tensors[ours].constant;
    const Index storedTheirs = right_.graph.tensors[theirs].constant;
    const Tensor &a = left_.graph.tensors[storedOurs];
    const Tensor &b = right_.graph.tensors[storedTheirs];
    const Sketch *x = left_.outline.side().sketchOf(left_.index, storedOurs);
    const Sketch *y = right_.outline.side().sketchOf(right_.index, storedTheirs);
    if (a.shape != b.shape)
      add(Aspect::Shape, subject, describeShape(a), describeShape(b));
    else if (x && y && (x->digest != y->digest || a.type != b.type))
      compareValues(subject, a, *x, b, *y);
  }

  /// What rounding explains is no difference, where the two are stored in different ways.
  void compareValues(const std::string &subject, const Tensor &a, const Sketch &x, const Tensor &b,
                     const Sketch &y) {
    const auto scalesOf = [](const Tensor &tensor) {
      return tensor.params ? llvm::ArrayRef(tensor.params->scales) : llvm::ArrayRef<double>();
    };
    const bool isStoredAlike =
        a.type == b.type && std::ranges::equal(scalesOf(a), scalesOf(b), areSame) &&
        (!a.params || !b.params || a.params->zeroPoints == b.params->zeroPoints);
    for (size_t sample = 0; sample < std::min(x.samples.size(), y.samples.size()); ++sample) {
      const double ours = x.samples[sample];
      const double theirs = y.samples[sample];
      if (areSame(ours, theirs) ||
          (!isStoredAlike && std::abs(ours - theirs) <= stepOf(a, ours) + stepOf(b, theirs)))
        continue;
      auto [left, right] = formatApart(ours, theirs);
      add(Aspect::Weights,
          x.count > 1 ? formatted("{0}, value {1}", subject, x.positionOf(sample)) : subject,
          std::move(left), std::move(right));
      return;
    }
    if (isStoredAlike)
      add(Aspect::Weights, subject, formatted("checksum {0:x-8}", x.digest >> 32),
          formatted("checksum {0:x-8}", y.digest >> 32));
  }

  void compareOptions() {
    const auto areEqual = [](const Property &a, const Property &b) {
      return a.name == b.name && a.value == b.value;
    };
    if (std::ranges::equal(left_.node.options, right_.node.options, areEqual))
      return;
    const bool isExplained = !found_.empty();
    const auto matters = [&](const std::string &name) {
      const auto hasIt = [&](const Node &node) {
        return std::ranges::count(node.options, name, &Property::name) > 0;
      };
      // Both follow from the op's types, and a new op gets its version only when it is exported.
      if (name == "operator version")
        return !isExplained && hasIt(left_.node) && hasIt(right_.node);
      if (name == "quantized_bias_type")
        return !isExplained;
      // Notes of our passes.
      return name != "volatile" && name != "trait" && name != "rule";
    };
    llvm::StringMap<const std::string *> open;
    for (const Property &option : left_.node.options)
      open[option.name] = &option.value;
    for (const Property &option : right_.node.options) {
      const std::string *before = open.lookup(option.name);
      if (matters(option.name) && (!before || *before != option.value))
        add(Aspect::Options, option.name, before ? *before : absent, option.value);
      open.erase(option.name);
    }
    for (const Property &option : left_.node.options)
      if (open.erase(option.name) && matters(option.name))
        add(Aspect::Options, option.name, option.value, absent);
  }

  const Subject &left_;
  const Subject &right_;
  const Matching &matching_;
  std::vector<Contrast> found_;
};

} // namespace

std::vector<Contrast> contrast(const Outline &left, Index a, const Outline &right, Index b,
                               const Matching &matching) {
  if (b == none)
    return {{Aspect::OnlyLeft, "", Subject(left, a).describeResult(), ""}};
  if (a == none)
    return {{Aspect::OnlyRight, "", "", Subject(right, b).describeResult()}};
  return Contraster({left, a}, {right, b}, matching).run();
}

} // namespace quantlens::snapshot
