#include "core/analysis/Compare.h"

#include "core/analysis/compare/Measure.h"
#include "core/analysis/compare/Twin.h"
#include "core/exec/Lowering.h"
#include "core/ir/OpId.h"
#include "core/ir/Signatures.h"
#include "core/ir/Types.h"

namespace quantlens::analysis {
using mlir::func::FuncOp;

static PlainModel plainModelOf(FuncOp function) {
  exec::Lowered lowered = exec::lower(function);
  PlainModel model{std::move(lowered.program)};
  for (const mlir::Value value : lowered.values) {
    model.shapes.push_back(ir::shapeOf(value.getType()));
    model.nodes.push_back(ir::idOf(value.getLoc()).self);
  }
  const exec::Function &body = model.program.functions.front();
  for (const TensorId input : body.inputs)
    model.inputs.push_back({input, "", model.nodes[input]});
  snapshot::NodeId node = ir::idOf(function.getBody().front().getTerminator()->getLoc()).self;
  for (const TensorId output : body.outputs)
    model.outputs.push_back({output, "", node++});

  const auto name = [](std::vector<PlainModel::Port> &ports, const auto &bindings) {
    for (const ir::Signature::Binding &binding : bindings)
      if (binding.position >= 0 && binding.position < std::ssize(ports))
        ports[binding.position].key = binding.name;
  };
  for (const ir::Signature &signature :
       ir::signaturesOf(function->getParentOfType<mlir::ModuleOp>())) {
    if (signature.function == function) {
      name(model.inputs, signature.inputs);
      name(model.outputs, signature.outputs);
    }
  }
  return model;
}

snapshot::Comparison compare(ComparedFunctions functions, const samples::Source &samples,
                             snapshot::Detail detail, exec::ResultMemory *memory, const Job &job) {
  PlainModel original = plainModelOf(functions.original);
  PlainModel quantized =
      functions.quantized == functions.original ? original : plainModelOf(functions.quantized);
  if (quantized.inputs.size() != original.inputs.size())
    fail("it now has {0}, but the samples are for {1}",
         formatCount(quantized.inputs.size(), "input"), original.inputs.size());
  Feed feed{.reader = exec::openSamples(functions.original, samples), .memory = memory};
  for (const PlainModel::Port &input : original.inputs)
    feed.inputs.push_back(original.program.tensors[input.tensor]);

  PlainModel reference = !functions.reference ? dequantizedTwinOf(std::move(original))
                         : functions.reference == functions.original
                             ? std::move(original)
                             : plainModelOf(functions.reference);
  snapshot::Comparison comparison =
      measure(std::move(reference), std::move(quantized), std::move(feed), detail, job);
  comparison.isAgainstTwin = !functions.reference;
  comparison.isFromRandomInputs = samples.isRandom();
  return comparison;
}

} // namespace quantlens::analysis
