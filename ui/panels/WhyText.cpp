#include "ui/panels/WhyText.h"

#include "core/drawing/Labels.h"
#include "core/snapshot/Describe.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace quantlens::ui {

using namespace snapshot;

static drawing::Colour plainBar() {
  return drawing::tint(drawing::palette::faintText, 0.35);
}

/// Lets a label that may be too long for its line break between its words, not within one.
static std::string breakable(const std::string &label) {
  constexpr size_t alwaysFits = 22;
  if (label.size() <= alwaysFits)
    return label;
  std::string text;
  char previous = ' ';
  for (const char letter : label) {
    if (previous == '_' || (llvm::isLower(previous) && llvm::isUpper(letter)))
      text += "\u200b";
    text += letter;
    previous = letter;
  }
  return text;
}

/// A cause's node may be gone, as the cast of a constant is once it is folded. Then the op that
/// makes or reads its tensor stands in, if the name leaves no doubt. Null if there is none.
static const Node *nodeOf(const Cause &cause, const Picture &picture) {
  if (const Node *node = picture.find(picture.counterpartOf({.id = cause.node})))
    return node;
  std::vector<const Node *> found;
  for (const Graph &graph : picture.snapshot().graphs)
    for (const Tensor &tensor : graph.tensors)
      if (!cause.tensor.empty() && tensor.name == cause.tensor && !tensor.consumers.empty())
        found.push_back(
            &graph.nodes[tensor.producer != none ? tensor.producer : tensor.consumers.front()]);
  return found.size() == 1 ? found.front() : nullptr;
}

Markup linkTo(const Node &node, const std::string &text) {
  return Markup(text).linkedTo(std::to_string(node.id));
}

Markup linkTo(const Node &node) {
  return linkTo(node, breakable(drawing::labelOf(node)));
}

void writeInferenceNote(PageWriter &out, const Causes &causes) {
  if (std::ranges::any_of(causes, &Cause::isInferred))
    out.paragraph(Markup("Inferred from the ops' constraints, as nothing was recorded.").faint());
}

void writeCause(PageWriter &out, const Picture &picture, const Cause &cause) {
  const drawing::Colour colour = cause.isSource() ? drawing::palette::added : plainBar();
  std::string kind(nameOf(cause.kind));
  std::ranges::replace(kind, '_', ' ');
  Markup text = cause.isSource() ? Markup("source: " + kind).bold().coloured(drawing::inkOf(colour))
                                 : Markup(kind).bold();
  if (cause.isInferred)
    text += Markup(" (inferred)").faint();

  text += Markup::lineBreak();
  if (const Node *node = nodeOf(cause, picture))
    text += linkTo(*node) + Markup::lineBreak();
  if (!cause.tensor.empty())
    text += Markup(drawing::elided(cause.tensor, {}, 200)).faint() + Markup::lineBreak();
  text += cause.text;
  out.note(text, colour, cause.depth, cause.isSource());
}

void writeDecline(PageWriter &out, const Property &decline) {
  out.note(Markup(decline.name).bold() + Markup::lineBreak() + decline.value, plainBar(), 0,
           /*isFilled=*/false);
}

} // namespace quantlens::ui
