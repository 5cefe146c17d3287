#include "ui/NodeSearch.h"

#include "core/drawing/Labels.h"
#include "core/snapshot/Describe.h"
#include "core/snapshot/Findings.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

namespace quantlens::ui {
using llvm::StringRef;
using namespace snapshot;

namespace {

enum class Field : uint8_t { Any, Op, Name, Type, State, Finding };

class Word {
public:
  Word(StringRef typed, const Findings *findings) {
    const auto [prefix, rest] = typed.split(':');
    if (typed.contains(':'))
      field_ = llvm::StringSwitch<Field>(prefix)
                   .CaseLower("op", Field::Op)
                   .CaseLower("name", Field::Name)
                   .CaseLower("type", Field::Type)
                   .CaseLower("state", Field::State)
                   .CaseLower("finding", Field::Finding)
                   .Default(Field::Any);
    text_ = field_ == Field::Any ? typed : rest;
    if (findings && asks(Field::Finding))
      for (const Finding &finding : findings->found)
        if (isIn(finding.id) && (field_ == Field::Finding || text_.contains('-') || is(finding.id)))
          withFinding_.insert(finding.nodes.begin(), finding.nodes.end());
  }

  bool fits(const Graph &graph, const Node &node, const drawing::StateMap *states) const {
    if (withFinding_.contains(node.id))
      return true;
    if (asks(Field::Op) && (isIn(drawing::labelOf(node)) || is(node.activation)))
      return true;
    if (asks(Field::State) && states)
      if (const drawing::StateMap::State state = states->ofNode(node.id);
          state && is(StringRef(nameOf(*state)).split(' ').first))
        return true;
    // By name or type, a cast of a constant would only repeat the card that holds it.
    if (node.castsConstant)
      return false;
    const auto hasType = [&](Index tensor) { return is(nameOf(graph.tensors[tensor].type)); };
    return (asks(Field::Name) && isIn(node.name)) ||
           (asks(Field::Type) &&
            (is(nameOf(node.precision)) || llvm::any_of(node.outputs, hasType)));
  }

private:
  bool asks(Field field) const { return field_ == field || field_ == Field::Any; }
  bool isIn(StringRef text) const { return text.contains_insensitive(text_); }
  /// Otherwise the first letters of an op's name would also find all of some type or state.
  bool is(StringRef term) const {
    return field_ == Field::Any ? term.equals_insensitive(text_)
                                : term.starts_with_insensitive(text_);
  }

  Field field_ = Field::Any;
  StringRef text_;
  llvm::DenseSet<uint64_t> withFinding_;
};

} // namespace

std::vector<NodeId> findNodes(std::string_view query, const Document &document,
                              const Findings *findings) {
  std::vector<Word> words;
  for (const StringRef word : llvm::split(query, ' '))
    if (!word.empty())
      words.emplace_back(word, findings);
  std::vector<NodeId> matches;
  if (words.empty())
    return matches;
  const drawing::StateMap *states = document.states ? &*document.states : nullptr;
  for (const Graph &graph : document.picture->snapshot().graphs)
    for (const Node &node : graph.nodes)
      if (llvm::all_of(words, [&](const Word &word) { return word.fits(graph, node, states); }))
        matches.push_back(node.id);
  return matches;
}

} // namespace quantlens::ui
