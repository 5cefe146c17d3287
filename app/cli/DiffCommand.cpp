#include "app/cli/Work.h"
#include "core/drawing/Labels.h"
#include "core/snapshot/Differences.h"
#include "core/support/Error.h"
#include "core/support/Text.h"

#include <llvm/ADT/StringExtras.h>

namespace quantlens::cli {
namespace json = llvm::json;
using namespace snapshot;

namespace {

std::shared_ptr<const Side> sideOf(Arguments arguments, const std::string &model) {
  arguments.model = model;
  Work work(arguments);
  return work.session.side(std::nullopt, work.progress.job());
}

std::string wordFor(Aspect aspect) {
  if (aspect == Aspect::OnlyLeft)
    return "only in A";
  return aspect == Aspect::OnlyRight ? "only in B" : std::string(nameOf(aspect));
}

bool isOnOneSide(const Difference &difference) {
  return !difference.left.node || !difference.right.node;
}

json::Value toJson(const Difference::Place &place, const Differences::Half &half) {
  if (!place.node)
    return nullptr;
  return json::Object{{"graph", half.side->snapshot->graphs[place.graph].name},
                      {"op", place.node->type},
                      {"id", place.node->id},
                      {"name", place.node->name}};
}

void printJson(const Arguments &arguments, const Differences &differences) {
  json::OStream out(llvm::outs(), /*IndentSize=*/2);
  const auto writeOne = [&](const Difference &difference) {
    out.attribute("a", toJson(difference.left, differences.left()));
    out.attribute("b", toJson(difference.right, differences.right()));
    json::Array details;
    for (const Contrast &contrast : difference.contrasts)
      details.push_back(json::Object{{"kind", std::string(nameOf(contrast.aspect))},
                                     {"in", contrast.subject},
                                     {"a", contrast.left},
                                     {"b", contrast.right}});
    out.attribute("details", std::move(details));
  };
  out.object([&] {
    out.attribute("a", printable(arguments.model));
    out.attribute("b", printable(arguments.otherModel));
    out.attribute("equal", differences.equalCount());
    out.attributeObject("counts", [&] {
      for (size_t index = 0; index < aspectCount; ++index)
        out.attribute(nameOf(static_cast<Aspect>(index)),
                      differences.countOf(static_cast<Aspect>(index)));
    });
    out.attributeArray("differences", [&] {
      for (const Difference &difference : differences.all())
        out.object([&] { writeOne(difference); });
    });
  });
  llvm::outs() << '\n';
}

void printDifference(const Difference &difference, const Differences &differences) {
  const auto [graph, node] = difference.shown();
  const Snapshot &model =
      *(difference.right.node ? differences.right() : differences.left()).side->snapshot;
  const char sign = !difference.right.node ? '-' : !difference.left.node ? '+' : '~';
  llvm::outs() << sign << ' ' << drawing::labelOf(*node);
  if (!node->name.empty())
    llvm::outs() << " '" << node->name << "'";
  if (graph != 0)
    llvm::outs() << " in " << drawing::titleOfGraph(model, graph);
  for (const Contrast &contrast : difference.contrasts)
    llvm::outs() << (isOnOneSide(difference)
                         ? ": " + contrast.left + contrast.right
                         : formatted("\n    {0,-8} {1}: {2}  |  {3}", wordFor(contrast.aspect),
                                     contrast.subject, contrast.left, contrast.right));
  llvm::outs() << '\n';
}

void printText(const Arguments &arguments, const Differences &differences) {
  llvm::outs() << formatted("A: {0}\nB: {1}\n", printable(arguments.model),
                            printable(arguments.otherModel));
  for (const Difference &difference : differences.all())
    printDifference(difference, differences);
  std::vector<std::string> counts;
  for (size_t index = 0; index < aspectCount; ++index)
    if (const auto aspect = static_cast<Aspect>(index); differences.countOf(aspect) > 0)
      counts.push_back(formatted("{0} {1:N}", wordFor(aspect), differences.countOf(aspect)));
  if (counts.empty())
    llvm::outs() << "No differences\n";
  else
    llvm::outs() << formatted("{0} ({1}); {2:N} equal\n",
                              formatCount(differences.all().size(), "difference"),
                              llvm::join(counts, ", "), differences.equalCount());
}

} // namespace

Status diff(const Arguments &arguments) {
  const std::shared_ptr<const Side> left = sideOf(arguments, arguments.model);
  const Differences differences(left, sideOf(arguments, arguments.otherModel), /*shareIds=*/false);
  if (arguments.json)
    printJson(arguments, differences);
  else
    printText(arguments, differences);
  return arguments.check.isStrict && !differences.all().empty() ? Status::CheckFailed
                                                                : Status::Done;
}

} // namespace quantlens::cli
