#include "core/passes/MatchRules.h"

#include "core/ir/Constants.h"
#include "core/ir/LastingNames.h"
#include "core/ir/Signatures.h"
#include "core/ir/TensorInfo.h"
#include "core/passes/Marks.h"
#include "core/passes/PrepareFloatOps.h"
#include "core/passes/SameScale.h"
#include "core/recipe/Rules.h"
#include "core/support/Error.h"
#include "core/support/NearestNames.h"
#include "core/support/Text.h"

#include <llvm/Support/GlobPattern.h>

#include <map>

namespace quantlens::passes {
using namespace mlir;
using recipe::Rule;

namespace {

/// Only `*` and `?` are special: tensors' names are full of brackets.
std::string globFor(StringRef pattern) {
  std::string glob;
  for (const char letter : pattern) {
    if (StringRef("[]{}\\").contains(letter))
      glob += '\\';
    glob += letter;
  }
  return glob;
}

/// The operators that read the constant, also through casts.
void collectReaders(Value constant, SmallVectorImpl<Operation *> &readers) {
  for (Operation *user : constant.getUsers()) {
    if (isa<ir::QuantizeLike, ir::DequantizeLike>(user))
      collectReaders(user->getResult(0), readers);
    else if (ir::isOperator(user))
      readers.push_back(user);
  }
}

class Matcher {
public:
  explicit Matcher(ModuleOp module) {
    for (func::FuncOp function : ir::subgraphsOf(module)) {
      ir::forEachValue(function, [&](Value value) { addName(ir::infoOf(value), value); });
      for (Operation &op : function.getOps()) {
        if (!ir::isOperator(&op) || op.getNumResults() == 0)
          continue;
        llvm::append_range(byOpType_[StringRef(ir::displayName(&op)).upper()], op.getResults());
        if (const auto former = op.getAttrOfType<StringAttr>(marks::formerOp))
          byOpType_[former.str()].push_back(op.getResult(0));
        addName(op.getAttrOfType<ir::tfl::TensorInfoAttr>(marks::formerTensor), op.getResult(0));
      }
    }
  }

  void add(const Rule &rule) {
    const std::vector<Value> values = valuesFor(rule);
    if (rule.range)
      addRanges(rule, values);
    if (!rule.precision && !rule.perAxis)
      return;
    bool hasEffect = false;
    for (Operation *op : opsFor(rule, values))
      hasEffect |= choose(rule, op);
    if (!hasEffect)
      emitWarning(values.front().getLoc())
          << "the rule \"" << describe(rule) << "\" changes nothing: it matches no op"
          << (rule.precision ? "" : " whose weights can have a scale for each channel");
  }

  Choices choices;

private:
  using Index = std::map<std::string, std::vector<Value>>;

  void addName(ir::tfl::TensorInfoAttr info, Value value) {
    if (!info)
      return;
    const std::string name = printable(info.getName());
    byName_[name].push_back(value);
    byIndexedName_[formatted("{0}#{1}", name, info.getIndex())].push_back(value);
    if (name.empty())
      byIndexedName_[formatted("tensor#{0}", info.getIndex())].push_back(value);
  }

  [[noreturn]] static void failToMatch(StringRef what, StringRef wanted, const Index &index) {
    std::vector<StringRef> names;
    for (const auto &[name, values] : index)
      if (!name.empty())
        names.emplace_back(name);
    fail("it matches no {0}{1}", what, offerNearest(wanted, names));
  }

  std::vector<Value> valuesFor(const Rule &rule) const {
    const std::string text = printable(rule.text);
    if (rule.match == Rule::Match::OpType) {
      const auto found = byOpType_.find(StringRef(text).upper());
      if (found == byOpType_.end())
        failToMatch("op", text, byOpType_);
      return found->second;
    }
    if (rule.match == Rule::Match::Name) {
      for (const Index *index : {&byName_, &byIndexedName_})
        if (const auto found = index->find(text); found != index->end())
          return found->second;
      failToMatch("tensor", text, byName_);
    }
    const std::string glob = globFor(text);
    const llvm::GlobPattern pattern = llvm::cantFail(llvm::GlobPattern::create(glob));
    std::vector<Value> matches;
    for (const auto &[name, values] : byName_)
      if (pattern.match(name))
        llvm::copy_if(values, std::back_inserter(matches),
                      [](Value value) { return !ir::constantAttrOf(originOf(value)); });
    if (matches.empty())
      failToMatch("op's result", StringRef(text).trim("*?"), byName_);
    return matches;
  }

  static SmallVector<Operation *> opsFor(const Rule &rule, ArrayRef<Value> values) {
    SmallVector<Operation *> ops;
    for (const Value value : values) {
      const Value origin = rule.match == Rule::Match::Name ? originOf(value) : value;
      Operation *op = origin.getDefiningOp();
      if (ir::constantAttrOf(origin))
        collectReaders(origin, ops);
      if (!op || !ir::isOperator(op) || isa<ir::QuantizeLike, ir::DequantizeLike>(op))
        continue;
      ops.push_back(op);
      // An op and the ReLU after it become one, under the ReLU's name.
      if (Operation *relu = reluFusedInto(op))
        ops.push_back(relu);
      if (Operation *host = opThatFuses(op); host && rule.match != Rule::Match::OpType)
        ops.push_back(host);
    }
    return ops;
  }

  bool choose(const Rule &rule, Operation *op) {
    const ir::OpFacts *facts = ir::factsOf(op);
    const bool setsAxis = rule.perAxis && facts && facts->weightAxis >= 0;
    if (rule.precision) {
      choices.ops[op].precision = rule.precision;
      choices.ops[op].precisionRule = describe(rule);
    }
    if (setsAxis) {
      choices.ops[op].perAxis = rule.perAxis;
      choices.ops[op].perAxisRule = describe(rule);
    }
    return rule.precision || setsAxis;
  }

  static std::string whyNoRange(Value value) {
    if (!holdsRealValues(value))
      return "it holds no real numbers";
    if (ir::constantAttrOf(originOf(value)))
      return "it is a constant, whose type fits its contents";
    if (Operation *op = opThatFixes(value))
      return formatted("the kernel of {0} fixes it", ir::describe(op));
    return {};
  }

  void addRanges(const Rule &rule, ArrayRef<Value> values) {
    const size_t before = choices.ranges.size();
    for (const Value value : values) {
      Operation *relu = value.getDefiningOp() ? reluFusedInto(value.getDefiningOp()) : nullptr;
      if (whyNoRange(value).empty())
        choices.ranges.push_back({relu ? relu->getResult(0) : value, *rule.range, describe(rule)});
    }
    if (choices.ranges.size() == before)
      fail("'{0}' cannot be given a range: {1}", printable(ir::sourceNameOf(values.front())),
           whyNoRange(values.front()));
  }

  Index byName_;
  Index byIndexedName_;
  Index byOpType_;
};

} // namespace

Choices matchRules(ModuleOp module, ArrayRef<Rule> rules) {
  Matcher matcher(module);
  for (const Rule &rule : rules)
    concerning(formatted("the rule \"{0}\"", describe(rule)), [&] { matcher.add(rule); });
  return std::move(matcher.choices);
}

} // namespace quantlens::passes
