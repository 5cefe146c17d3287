#include "core/passes/NumericVerify.h"

#include "core/ir/Casts.h"
#include "core/ir/Constants.h"
#include "core/ir/OpId.h"
#include "core/passes/Quantizable.h"

#include <flatbuffers/flexbuffers.h>
#include <llvm/ADT/StringExtras.h>

namespace quantlens::passes {
using namespace mlir;

Value NumericVerifier::floatInputFor(Value operand) const {
  for (Value quantized = ir::dequantizedFrom(operand); quantized;) {
    if (wholeModel_ && twins_.contains(quantized))
      return twins_.at(quantized);
    auto quantize = quantized.getDefiningOp<ir::QuantizeLike>();
    if (!quantize)
      break;
    quantized = quantize.input();
    if (ir::isFloat32(quantized.getType()))
      return wholeModel_ || ir::constantAttrOf(quantized) ? quantized : operand;
  }
  return operand;
}

void NumericVerifier::addTwin(PatternRewriter &rewriter, Operation *original, Operation *integer) {
  Operation *twin = original->clone();
  twin->setLoc(ir::derivedFrom(original->getLoc()));
  markToStayFloat(twin);
  for (OpOperand &operand : twin->getOpOperands())
    operand.set(floatInputFor(operand.get()));
  rewriter.insert(twin);

  flexbuffers::Builder options;
  options.Map([&] {
    options.Float("tolerance", static_cast<float>(tolerance_));
    options.Bool("log_if_failed", false);
  });
  options.Finish();
  for (const auto [real, stored] : llvm::zip_equal(twin->getResults(), integer->getResults())) {
    if (real.getType() == stored.getType())
      continue;
    twins_[stored] = real;
    OperationState verify(ir::derivedFrom(original->getLoc()), "tfl.custom", {stored, real},
                          real.getType());
    verify.addAttribute(ir::attr::customCode, rewriter.getStringAttr("NumericVerify"));
    verify.addAttribute(ir::attr::customOption,
                        ir::tfl::ConstBytesAttr::get(rewriter.getContext(),
                                                     llvm::toStringRef(options.GetBuffer())));
    rewriter.create(verify);
  }
}

} // namespace quantlens::passes
