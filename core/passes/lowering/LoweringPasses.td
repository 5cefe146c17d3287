include "mlir/Pass/PassBase.td"

def LowerTensorListsPass : Pass<"tf-lower-tensor-lists", "mlir::ModuleOp"> {
  let summary = "Hold the lists of recurrent loops in ordinary tensors";
  let description = [{
    Unless every list has a fixed length and items of known rank, they go to Flex.
  }];
  let dependentDialects = ["Environment"];
}

def InferShapesPass : Pass<"tf-infer-shapes", "mlir::ModuleOp"> {
  let summary = "Work out the shapes of TensorFlow's tensors";
  let description = [{
    It follows loops, and the arithmetic that graphs do on shapes. Sizes that the graph computes
    from known shapes become constants.
  }];
  let dependentDialects = ["Environment"];
}

def FoldConstantsPass : Pass<"tf-fold-constants", "mlir::func::FuncOp"> {
  let summary = "Compute TensorFlow's constant expressions, and drop what does nothing";
  let description = [{
    It uses the executor's kernels, unless that would make over 2^20 elements out of few. It drops
    identities, assertions, and a `Switch` on a constant with the branch that it rules out.
  }];
  let dependentDialects = ["Environment"];
}

def LowerToTflPass : Pass<"tf-lower-to-tfl", "mlir::ModuleOp"> {
  let summary = "Replace TensorFlow's ops by builtins, and FakeQuant by trained Q-DQ pairs";
  let description = "`quantfork` casts become `tfl` ones.";
  let dependentDialects = ["Environment"];
}

class BuiltinRewrite<string name> : Pass<name, "mlir::func::FuncOp"> {
  let options = [
    Option<"loweredOnly", "lowered-only", "bool", "false",
           "Leave alone the graphs that did not just come from TensorFlow">,
  ];
  let dependentDialects = ["Environment"];
}

def SimplifyLayoutPass : BuiltinRewrite<"tfl-simplify-layout"> {
  let summary = "Cancel the transposes of NCHW graphs, and turn space-to-batch into dilation";
}

def FoldBatchNormPass : BuiltinRewrite<"tfl-fold-batch-norm"> {
  let summary = "Fold each channel's constant scale and shift into weights and bias";
}

def FuseActivationsPass : BuiltinRewrite<"tfl-fuse-activations"> {
  let summary = "Fuse clamps into the ops before them, and recognise GELU, hard swish and PReLU";
}

def LowerToFlexPass : Pass<"tf-lower-to-flex", "mlir::func::FuncOp"> {
  let summary = "Send the remaining TensorFlow ops to the Flex delegate";
  let description = [{
    The command lists them. It fails at an op that the delegate cannot run either.
  }];
  let dependentDialects = ["Environment"];
}
