include "mlir/Pass/PassBase.td"

def ConvertFakeQuantPass : Pass<"quant-convert-fake-quant-to-qdq", "mlir::func::FuncOp"> {
  let summary = "Turn each 8-bit FakeQuant into a trained Q-DQ pair";
  let dependentDialects = ["Environment"];
}

def LiftSpotsPass : Pass<"quant-lift-quantizable-spots-as-functions", "mlir::ModuleOp"> {
  let summary = "Make a function of each convolution or product, with its bias and activation";
  let options = [
    Option<"targetOpset", "target-opset", "std::string", "\"TF\"",
           "TF, XLA or UNIFORM_QUANTIZED: decides which calls are marked as quantizable">,
    Option<"minWeightElements", "min-elements-for-weights", "int64_t", "0",
           "Under XLA, a gather from a smaller table is not marked">,
  ];
  let dependentDialects = ["Environment", "ir::tf::TfDialect"];
}

def LiftOpsPass : Pass<"quant-lift-ops", "mlir::ModuleOp"> {
  let summary = "Move the chosen ops into a function, and call it in their place";
  let options = [
    ListOption<"opIds", "ops", "unsigned", "The ids of the ops">,
    Option<"baseName", "name", "std::string", "\"lifted\"",
           "The function's name; a number is added to it">,
  ];
  let dependentDialects = ["Environment", "ir::tf::TfDialect"];
}

def InlineCallsPass : Pass<"quant-inline-calls", "mlir::ModuleOp"> {
  let summary = "Replace calls by the ops of their functions";
  let options = [
    ListOption<"callIds", "calls", "unsigned", "The ids of the calls; by default, all">,
  ];
  let dependentDialects = ["Environment"];
}

def TfPrepareQuantizePass : Pass<"quant-prepare-quantize", "mlir::func::FuncOp"> {
  let summary = "Propagate int8 types over lifted calls and TensorFlow's same-scale ops";
  let options = [
    Option<"postTraining", "post-training-quantize", "bool", "false",
           "The ranges come from calibration">,
    Option<"perChannel", "enable-per-channel-quantization", "bool", "false",
           "One scale for each output channel of a convolution's weights">,
    ListOption<"inputRanges", "input-ranges", "std::string",
               "min|max for each input of main, outside post-training mode">,
  ];
  let dependentDialects = ["Environment", "mlir::arith::ArithDialect"];
}

def TfPostQuantizePass : Pass<"quant-post-quantize", "mlir::func::FuncOp"> {
  let summary = "Remove inserted Q-DQ pairs, trivial requantizes and needless storage casts";
  let options = [
    Option<"preserveBoundary", "preserve-inputs-and-outputs", "bool", "false",
           "Keep the inserted pairs at the function's inputs and outputs">,
  ];
  let dependentDialects = ["Environment"];
}

def RaiseFlexFallbackPass : Pass<"quant-raise-flex-fallback", "mlir::func::FuncOp"> {
  let summary = "Turn the TensorFlow ops that cannot be quantized into Flex ops";
  let options = [
    Option<"mode", "mode", "std::string", "\"DEFAULT\"",
           "DEFAULT or LEGACY_INTEGER: which ops stay. If empty, nothing is done">,
  ];
  let dependentDialects = ["Environment"];
}
