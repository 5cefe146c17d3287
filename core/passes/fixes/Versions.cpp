#include "core/ir/OpVersion.h"
#include "core/passes/fixes/Repair.h"

namespace quantlens::passes::fixes {
using namespace mlir;

namespace {

/// Readers expect the text in 16 bytes, padded with zeros.
ElementsAttr releaseAttr(const llvm::VersionTuple &release, Builder builder) {
  constexpr int64_t size = 16;
  std::string text = llvm::VersionTuple(release.getMajor(), release.getMinor().value_or(0),
                                        release.getSubminor().value_or(0))
                         .getAsString();
  text.resize(size);
  return DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get(size, builder.getIntegerType(8, false)), {text.data(), text.size()});
}

void updateVersionsIn(ModuleOp module) {
  module.walk(ir::raiseVersion);
  const llvm::VersionTuple needed = ir::releaseNeededBy(module);
  const auto entries = module->getAttrOfType<ArrayAttr>(ir::attr::metadata);
  if (!entries || needed.empty())
    return;
  Builder builder(module);
  SmallVector<Attribute> updated(entries.getValue());
  for (Attribute &entry : updated) {
    NamedAttrList fields(dyn_cast<DictionaryAttr>(entry));
    if (fields.get("name") != builder.getStringAttr("min_runtime_version"))
      continue;
    fields.set("data", releaseAttr(needed, builder));
    entry = fields.getDictionary(module.getContext());
  }
  module->setAttr(ir::attr::metadata, builder.getArrayAttr(updated));
}

Edit planVersions(ModuleOp module) {
  return [module] { updateVersionsIn(module); };
}

} // namespace

const Repair updateVersions{"tfl-update-versions",
                            "Raise the ops' versions and recompute min_runtime_version",
                            planVersions};

} // namespace quantlens::passes::fixes
