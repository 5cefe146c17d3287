include "mlir/Pass/PassBase.td"

def ConvertFakeQuantPass : Pass<"quant-convert-fake-quant-to-qdq", "mlir::func::FuncOp"> {
  let summary = "Turn each 8-bit FakeQuant into a trained Q-DQ pair";
  let description = "Its bounds must be constant. The pair is signed.";
  let dependentDialects = ["Environment"];
}

def LiftSpotsPass : Pass<"quant-lift-quantizable-spots-as-functions", "mlir::ModuleOp"> {
  let summary = "Make a function of each convolution or product, with its bias and activation";
  let description = [{
    So too of a gather. The call takes in a `BiasAdd` and a `Relu` or `Relu6`, and names a function
    such as `composite_conv2d_with_bias_fn_1`.
  }];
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
  let description = [{
    It works in `tf` and `tfl` graphs. Constants that only those ops use go inside.
  }];
  let options = [
    ListOption<"opIds", "ops", "unsigned", "The ids of the ops">,
    Option<"baseName", "name", "std::string", "\"lifted\"",
           "The function's name; a number is added to it">,
  ];
  let dependentDialects = ["Environment", "ir::tf::TfDialect"];
}

def InlineCallsPass : Pass<"quant-inline-calls", "mlir::ModuleOp"> {
  let summary = "Replace calls by the ops of their functions";
  let description = "Private functions that become unused are dropped. Recursion is refused.";
  let options = [
    ListOption<"callIds", "calls", "unsigned", "The ids of the calls; by default, all">,
  ];
  let dependentDialects = ["Environment"];
}

def TfPrepareQuantizePass : Pass<"quant-prepare-quantize", "mlir::func::FuncOp"> {
  let summary = "Propagate int8 types over lifted calls and TensorFlow's same-scale ops";
  let description = "The pairs that it inserts are volatile.";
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
  let description = [{
    Each `tf` op that the mode does not keep becomes a `tfl.custom` with its NodeDef. A bias add, a
    clamp to [-1, 1] and an op marked `no_fallback` stay.
  }];
  let options = [
    Option<"mode", "mode", "std::string", "\"DEFAULT\"",
           "DEFAULT or LEGACY_INTEGER: which ops stay. If empty, nothing is done">,
  ];
  let dependentDialects = ["Environment"];
}
