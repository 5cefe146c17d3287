#include "core/propagation/RegionContext.h"

#include "core/ir/Constants.h"
#include "core/ir/Steps.h"
#include "core/ir/TensorInfo.h"

#include <mlir/IR/TypeUtilities.h>

namespace quantlens::propagation {
using namespace mlir;
using ir::QuantizedType;
using ir::quantfork::RegionOp;

SmallVector<QuantizedType> typesIn(ArrayAttr specs) {
  return llvm::map_to_vector(specs.getAsValueRange<TypeAttr>(),
                             [](Type spec) { return ir::quantizedTypeOf(spec); });
}

RegionContext::RegionContext(func::FuncOp function, const DeviceTarget &target, Trace &trace)
    : target_(target), store_(trace),
      rules_(store_, {.failsWithoutBiasType = true}, function.getContext()) {
  for (RegionOp region : function.getOps<RegionOp>()) {
    regions_.push_back(region);
    const auto inputs = typesIn(region.getInputSpecs());
    const auto outputs = typesIn(region.getOutputSpecs());
    const DeviceKernel *kernel = target.find(region.getLogicalKernel(), inputs, outputs);
    auto declare = [&](ArrayRef<QuantizedType> specs, bool isResult) {
      for (const auto [index, spec] : llvm::enumerate(specs)) {
        const Port port{region, static_cast<unsigned>(index), isResult};
        if (!isa<FloatType>(getElementTypeOrSelf(port.value())))
          continue;
        store_.declare(port, kernel && kernel->typesConstants && ir::constantAttrOf(port.value()));
        if (spec)
          store_.seed(port, spec, Rule::Given);
      }
    };
    declare(inputs, false);
    declare(outputs, true);
  }
}

SmallVector<QuantizedType> RegionContext::typesAt(Operation *region, bool ofResults) const {
  SmallVector<QuantizedType> types;
  for (unsigned index = 0; index < (ofResults ? region->getNumResults() : region->getNumOperands());
       ++index) {
    const Port port{region, index, ofResults};
    types.push_back(store_.has(port) ? store_.typeAt(port) : nullptr);
  }
  return types;
}

bool RegionContext::handle(RegionOp region) {
  const StringRef name = region.getLogicalKernel();
  if (const DeviceKernel *kernel =
          target_.find(name, typesAt(region, false), typesAt(region, true)))
    return rules_.apply(region, kernel->constraints, kernel->typesConstants);
  emitWarning(region.getLoc()) << ir::describe(region) << " is skipped: the target "
                               << (target_.knows(name) ? "has that kernel for other types only"
                                                       : "has no such kernel");
  return true;
}

void RegionContext::propagate(raw_ostream *dumps) {
  for (const RegionOp region : regions_)
    store_.schedule(region);
  store_.drain([&](Operation *region) {
    const bool isHandled = handle(cast<RegionOp>(region));
    if (dumps)
      dump(*dumps, region);
    return isHandled;
  });
}

void RegionContext::finalize() {
  for (RegionOp region : regions_) {
    auto filled = [&](ArrayAttr specs, bool ofResults) {
      SmallVector<Attribute> entries(specs.getValue());
      for (const auto [entry, type] : llvm::zip_equal(entries, typesAt(region, ofResults)))
        if (type)
          entry = TypeAttr::get(type);
      return ArrayAttr::get(region.getContext(), entries);
    };
    const ArrayAttr inputs = filled(region.getInputSpecs(), false);
    const ArrayAttr outputs = filled(region.getOutputSpecs(), true);
    if (inputs == region.getInputSpecs() && outputs == region.getOutputSpecs())
      continue;
    region.setInputSpecsAttr(inputs);
    region.setOutputSpecsAttr(outputs);
    ir::recordStep(region.getContext(), "write specs", region.getLoc());
  }
}

void RegionContext::dump(raw_ostream &out, Operation *current) const {
  for (RegionOp region : regions_) {
    out << (region == current ? "===>>>" : "") << region.getLogicalKernel();
    for (const bool ofResults : {false, true}) {
      out << (ofResults ? " -> (" : " : (");
      for (const QuantizedType type : typesAt(region, ofResults))
        (type ? out << type : out << '_') << ',';
      out << ')';
    }
    out << '\n';
  }
}

} // namespace quantlens::propagation
