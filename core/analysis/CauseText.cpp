#include "core/analysis/CauseText.h"

#include "core/snapshot/Describe.h"
#include "core/support/Error.h"

namespace quantlens::analysis {
using namespace snapshot;

Index sourceOf(const Graph &graph, Index tensor) {
  for (Index producer = graph.tensors[tensor].producer;
       producer != none &&
       (isCast(graph.nodes[producer].kind) || graph.nodes[producer].kind == NodeKind::Range);
       producer = graph.tensors[tensor].producer)
    tensor = graph.nodes[producer].inputs.front().tensor;
  return tensor;
}

static std::string sentenceFor(Cause::Kind kind, const std::string &op, const std::string &detail) {
  using enum Cause::Kind;
  switch (kind) {
  case CalibratedRange: return "The samples gave it the range " + detail + ".";
  case TrainedRange: return "The model came with the range " + detail + " for it, from training.";
  case StoredRange:
    return "It was given the range " + detail + " elsewhere, by calibration or training.";
  case Constant: return "It is a constant, and its type fits its contents: " + detail + ".";
  case FixedOutput: return "The " + op + " kernel always gives the range " + detail + ".";
  case UserChoice: return "You chose the range " + detail + " for it.";
  case SameScale: return op + " cannot rescale, so it shares the scale of:";
  case Bias: return "It is the bias of " + op + ", so its scale is the product of those of:";
  case BiasOverflow:
    return "Its scale was raised so that the bias of " + op + " fits 32 bits, given:";
  case SymmetricWeights: return op + " needs weights that are symmetric around zero, made from:";
  case Signedness: return "It holds in " + detail + " the same values as:";
  }
  return {};
}

static const std::string *valueIn(const std::vector<Property> &properties, const char *name) {
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found == properties.end() ? nullptr : &found->value;
}

Cause makeCause(Cause::Kind kind, const Graph &graph, Index tensor, const Node *op,
                const std::string &detail) {
  const Tensor &subject = graph.tensors[tensor];
  const Node *place = op;
  if (!place && subject.producer != none)
    place = &graph.nodes[subject.producer];
  // A constant is drawn inside the op that reads it, and its casts do not last.
  for (const Tensor *read = &subject; !place && !read->consumers.empty();) {
    const Node &reader = graph.nodes[read->consumers.front()];
    if (isCast(reader.kind))
      read = &graph.tensors[reader.outputs.front()];
    else
      place = &reader;
  }
  Cause cause{kind, sentenceFor(kind, op ? op->type : "", detail), subject.name,
              place ? place->id : 0};
  const std::string *rangeRule = valueIn(subject.properties, rangeRuleProperty);
  if (rangeRule && kind <= Cause::Kind::StoredRange) {
    cause.kind = Cause::Kind::UserChoice;
    cause.text = "You chose its range, by the rule \"" + *rangeRule + "\".";
  }
  if (const std::string *rule = place ? valueIn(place->options, ruleOption) : nullptr;
      rule && !(rangeRule && *rangeRule == *rule))
    cause.text += " Its " + place->type + " follows the rule \"" + *rule + "\".";
  return cause;
}

} // namespace quantlens::analysis
