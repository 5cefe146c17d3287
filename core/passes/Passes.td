include "mlir/Pass/PassBase.td"

def CalibratePass : Pass<"calibrate", "mlir::ModuleOp"> {
  let summary = "Run the samples and record the range of each float tensor";
  let description = [{
    Puts a `quantfork.stats` after each float activation. Without samples, it uses the ranges that
    the file recorded. An op that gives an infinity is marked to stay float.
  }];
  let options = [
    Option<"data", "data", "std::string", "", "The samples; by default, those of the session">,
    Option<"signature", "signature", "std::string", "",
           "The signature that the samples feed; by default, the first graph">,
  ];
  let dependentDialects = ["Environment"];
}

def PrepareQuantizePass : Pass<"tfl-prepare-quantize", "mlir::func::FuncOp"> {
  let summary = "Turn ranges into Q-DQ pairs and propagate their types";
  let options = [
    Option<"quantizeSigned", "quantize-signed", "bool", "false", "Use int8 rather than uint8">,
    Option<"activationBits", "activation-number-of-bits", "int", "8",
           "The width of activations: 8 or 16">,
    Option<"postTraining", "post-training-quantize", "bool", "false",
           "The ranges come from calibration: drop those that other rules decide">,
    Option<"disablePerChannel", "disable-per-channel", "bool", "false",
           "One scale for each weight tensor">,
    Option<"legacyFloatScale", "legacy-float-scale", "bool", "false", "Round scales to float32">,
    ListOption<"inputRanges", "input-ranges", "std::string",
               "min|max for each input, outside post-training mode">,
    ListOption<"allowlist", "quantize-allowlist", "std::string",
               "The functions that input-ranges is for; by default, main">,
  ];
  let dependentDialects = ["Environment"];
}

def QuantizePass : Pass<"tfl-quantize", "mlir::func::FuncOp"> {
  let summary = "Rebuild each op between DQs and Qs on the quantized values";
  let options = [
    ListOption<"opsBlocklist", "ops-blocklist", "std::string",
               "Ops that stay float, such as CONV_2D or tfl.add">,
    ListOption<"locsBlocklist", "locs-blocklist", "std::string",
               "Names of tensors whose ops stay float">,
  ];
  let dependentDialects = ["Environment"];
}

def PostQuantizePass : Pass<"tfl-post-quantize", "mlir::func::FuncOp"> {
  let summary = "Remove the casts that quantization left over";
  let options = [
    Option<"emitAdaptors", "emit-quant-adaptor-ops", "bool", "false",
           "Keep the inputs and outputs float">,
  ];
  let dependentDialects = ["Environment"];
}

def RemoveQdqPass : Pass<"tfl-post-quantize-remove-qdq", "mlir::func::FuncOp"> {
  let summary = "Remove every Q-DQ pair that a pass inserted";
  let dependentDialects = ["Environment"];
}

def UnsignedIoPass : Pass<"tfl-unsigned-io", "mlir::func::FuncOp"> {
  let summary = "Give the model uint8 inputs and outputs in place of int8 ones";
  let dependentDialects = ["Environment"];
}

def FoldConstantPairsPass : Pass<"tfl-fold-constant-pairs", "mlir::func::FuncOp"> {
  let summary = "Replace each constant's inserted Q-DQ pair by the rounded float values";
  let description = [{
    The runtime cannot execute a Q to 32 bits, so a prepared model runs only after this.
  }];
  let dependentDialects = ["Environment"];
}
