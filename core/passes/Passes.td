include "mlir/Pass/PassBase.td"

def CalibratePass : Pass<"calibrate", "mlir::ModuleOp"> {
  let summary = "Run the samples and record the range of each float tensor";
  let description = [{
    Puts a `quantfork.stats` with its [range](samples.md#calibration) after each float activation of
    every signature that has samples. Without any, it uses the ranges that the file recorded. An op
    that gives an infinity is marked to stay float.
  }];
  let options = [
    Option<"data", "data", "std::string", "", "The samples; by default, those of the session">,
    Option<"signature", "signature", "std::string", "",
           "The signature that the samples must fit; by default, the first graph">,
    Option<"ranges", "ranges", "std::string", "\"min-max\"",
           "How values become a range: min-max, percentile or least-error">,
    Option<"percentile", "percentile", "double", "99.99",
           "For ranges=percentile, the share of the values to keep, in percent">,
    Option<"bits", "bits", "int", "8", "For ranges=least-error, the width of activations: 8 or 16">,
  ];
  let dependentDialects = ["Environment"];
}

def ApplyRulesPass : Pass<"quant-apply-rules", "mlir::ModuleOp"> {
  let summary = "Give ops and tensors the precisions, ranges and weight scales that rules choose";
  let description = [{
    In a float model it marks the ops and sets the ranges, for the later passes to follow. In a
    quantized one it makes the changes itself, and no others.
  }];
  let options = [
    Option<"recipeFile", "recipe", "std::string", "", "A recipe file whose rules to apply">,
    Option<"rules", "rules", "std::string", "", "A list of rules in JSON, as in a recipe">,
  ];
  let dependentDialects = ["Environment"];
}

defvar weightBitsOption = Option<"weightBits", "weight-bits", "int", "8",
                                 "The width of weights: 8 or 4">;

def PrepareQuantizePass : Pass<"tfl-prepare-quantize", "mlir::func::FuncOp"> {
  let summary = "Turn ranges into Q-DQ pairs and propagate their types";
  let description = "They reach weights, biases and ops that cannot rescale.";
  let options = [
    Option<"quantizeSigned", "quantize-signed", "bool", "false", "Use int8 rather than uint8">,
    Option<"activationBits", "activation-number-of-bits", "int", "8",
           "The width of activations: 8 or 16">,
    weightBitsOption,
    Option<"integerIo", "integer-io", "bool", "false",
           "Inputs and outputs keep the activations' width, whatever rules choose beside them">,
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
  let description = "Constants are stored quantized.";
  let options = [
    ListOption<"opsBlocklist", "ops-blocklist", "std::string",
               "Ops that stay float, such as CONV_2D or tfl.add">,
    ListOption<"locsBlocklist", "locs-blocklist", "std::string",
               "Names of tensors whose ops stay float">,
    Option<"numericVerify", "numeric-verify", "bool", "false",
           "Keep each float op beside its integer op, and let the runtime compare them">,
    Option<"errorTolerance", "error-tolerance", "double", "5.0",
           "The error, in steps, that numeric-verify accepts">,
    Option<"wholeModelVerify", "whole-model-verify", "bool", "false",
           "With numeric-verify, compare with the whole float model rather than op by op">,
    Option<"dynamicRange", "enable-dynamic-range-quantization", "bool", "false",
           "Let ops with a hybrid kernel read quantized weights directly">,
    Option<"weightOnly", "enable-weight-only-quantization", "bool", "false",
           "Only store the weights quantized; every op stays float">,
    Option<"legacyQuantize", "legacy-quantize", "bool", "false",
           "Round constants in float32 arithmetic, as the TensorFlow Lite converter does">,
  ];
  let dependentDialects = ["Environment"];
}

def PostQuantizePass : Pass<"tfl-post-quantize", "mlir::func::FuncOp"> {
  let summary = "Remove the casts that quantization left over";
  let description = [{
    Those are pairs that no op absorbed, needless requantizes and, for `--io int8`, the casts at the
    boundary.
  }];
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

def PrepareDynamicRangePass : Pass<"tfl-prepare-quantize-dynamic-range", "mlir::func::FuncOp"> {
  let summary = "Give integer types to large weights only; needs no samples";
  let options = [
    Option<"minElements", "min-elements-for-weights", "int64_t", "1024",
           "Smaller weights stay float">,
    Option<"perChannel", "enable-dynamic-range-per-channel-quantization", "bool", "true",
           "One scale for each output channel">,
    weightBitsOption,
  ];
  let dependentDialects = ["Environment"];
}

def StoreFloat16Pass : Pass<"tfl-store-float16", "mlir::func::FuncOp"> {
  let summary = "Store weights and other large constants as float16; needs no samples";
  let dependentDialects = ["Environment"];
}

def WrapRegionsPass : Pass<"quant-wrap-regions", "mlir::func::FuncOp"> {
  let summary = "Wrap each quantizable op as a kernel region, with its ranges as specs";
  let description = "The kernel is named like the op, and has `input_specs` and `output_specs`.";
  let dependentDialects = ["Environment"];
}

defvar targetOption = Option<"target", "target", "std::string", "\"tflite\"",
                             "The device: cpu, tflite, or a JSON file">;

def PropagateRegionsPass : Pass<"xla-hlo-propagate-quant", "mlir::func::FuncOp"> {
  let summary = "Propagate types over kernel regions by a device's constraints";
  let description = "It fills the specs. A kernel that the target lacks is a warning.";
  let options = [
    targetOption,
    Option<"dumps", "dump", "bool", "false", "Print all ports to stderr after each region">,
  ];
  let dependentDialects = ["Environment"];
}

def LowerRegionScalesPass : Pass<"quant-lower-region-scales", "mlir::func::FuncOp"> {
  let summary = "Give kernel regions their fixed-point multipliers and clamps";
  let description = "The clamps come from the float attributes `min` and `max`.";
  let options = [targetOption];
  let dependentDialects = ["Environment"];
}

def UnwrapRegionsPass : Pass<"quant-unwrap-regions", "mlir::func::FuncOp"> {
  let summary = "Replace each kernel region by its ops, between Q-DQ pairs of its specs";
  let dependentDialects = ["Environment"];
}
