#include "ui/Document.h"

#include "core/support/Error.h"
#include "core/support/Text.h"

#include <algorithm>

namespace quantlens::ui {

using session::SmallStep;

Document::Document(session::State shown, std::shared_ptr<const Picture> drawn, int openingCount,
                   Narrowing ofFile)
    : state(std::move(shown)), picture(std::move(drawn)), opening(openingCount),
      cameQuantized(ofFile == Narrowing::IntegerOps) {
  if (state.propagation)
    states.emplace(*state.propagation);
  const SmallStep *step = smallStep();
  if (!step)
    return;
  for (const snapshot::NodeId id : step->touched)
    if (picture->find(id))
      touched.push_back(id);
  if (touched.empty())
    for (const snapshot::NodeId id : step->touched)
      if (const snapshot::NodeId neighbour = picture->neighbourOfRemoved(id))
        touched.push_back(neighbour);
}

const SmallStep *Document::smallStep() const {
  const std::optional<session::Inside> &inside = state.inside;
  return inside && inside->position > 0 ? &(*inside->steps)[inside->position - 1] : nullptr;
}

bool Document::canBeMeasured() const {
  // A file with float16 weights is a float model that waits to be quantized.
  const Narrowing least = state.current == 0 ? Narrowing::IntegerTensors : Narrowing::Float16;
  return !state.inside && (picture->narrowing() >= least || !state.reference.empty());
}

bool Document::isFullyQuantized() const {
  return picture->narrowing() == Narrowing::IntegerOps || !state.reference.empty() ||
         (canBeMeasured() && state.current + 1 == state.steps.size());
}

bool Document::isSamePlaceAs(const Document &other) const {
  const auto facts = [](const Document &document) {
    const session::State &of = document.state;
    return std::tuple(document.picture, of.inside.has_value(), of.steps.size(), of.current,
                      of.samples, of.reference, of.recipe.signature);
  };
  return facts(*this) == facts(other);
}

std::string describePlace(const session::Inside &inside) {
  const std::span<const SmallStep> steps = *inside.steps;
  if (inside.position == 0)
    return "before " + formatCount(steps.size(), "small step");
  const bool isItem = steps[inside.position - 1].isWorklistItem;
  const auto countIn = [&](std::span<const SmallStep> some) {
    return std::ranges::count(some, isItem, &SmallStep::isWorklistItem);
  };
  return formatted("{0} {1:N} of {2:N}", isItem ? "worklist item" : "rewrite",
                   countIn(steps.first(inside.position)), countIn(steps));
}

std::string ruleAt(const session::Inside &inside) {
  return inside.position == 0 ? "" : (*inside.steps)[inside.position - 1].rule;
}

std::optional<size_t> startOfPropagation(const session::Inside &inside) {
  const auto first = std::ranges::find(*inside.steps, true, &SmallStep::isWorklistItem);
  if (first == inside.steps->end())
    return std::nullopt;
  return first - inside.steps->begin() + 1;
}

} // namespace quantlens::ui
