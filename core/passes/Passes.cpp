#include "core/passes/Passes.h"

#include "core/passes/fixes/RepairPass.h"
#include "core/passes/lowering/LoweringPasses.h"
#include "core/passes/tensorflow/TfPasses.h"

#include <mlir/Pass/PassRegistry.h>
#include <mlir/Transforms/Passes.h>

#include <mutex>

namespace quantlens::passes {

using Factory = std::unique_ptr<mlir::Pass> (*)();

static const std::initializer_list<Factory> factories = {
    createCalibratePass,         createApplyRulesPass,
    createPrepareQuantizePass,   createQuantizePass,
    createPostQuantizePass,      createPrepareDynamicRangePass,
    createStoreFloat16Pass,      createWrapRegionsPass,
    createPropagateRegionsPass,  createLowerRegionScalesPass,
    createUnwrapRegionsPass,     createRemoveQdqPass,
    createUnsignedIoPass,        createFoldConstantPairsPass,
    createConvertFakeQuantPass,  createLiftSpotsPass,
    createLiftOpsPass,           createInlineCallsPass,
    createTfPrepareQuantizePass, createTfPostQuantizePass,
    createRaiseFlexFallbackPass, createLowerTensorListsPass,
    createFoldConstantsPass,     createInferShapesPass,
    createLowerToTflPass,        createSimplifyLayoutPass,
    createFoldBatchNormPass,     createFuseActivationsPass,
    createLowerToFlexPass,       mlir::createCanonicalizerPass,
    mlir::createCSEPass,         [] { return mlir::createSymbolDCEPass(); },
};

void registerPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    for (const Factory create : factories)
      mlir::registerPass(create);
    for (const mlir::PassAllocatorFunction &create : fixes::repairPassFactories())
      mlir::registerPass(create);
  });
}

std::vector<llvm::StringRef> passNames() {
  std::vector<llvm::StringRef> names;
  for (const Factory create : factories)
    names.push_back(create()->getArgument());
  for (const mlir::PassAllocatorFunction &create : fixes::repairPassFactories())
    names.push_back(create()->getArgument());
  return names;
}

} // namespace quantlens::passes
