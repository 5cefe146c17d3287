// RUN: quantlens-opt %s --split-input-file --verify-diagnostics --quant-inline-calls \
// RUN:   | FileCheck %s --implicit-check-not=attr_map --implicit-check-not=@inner --implicit-check-not=@outer

!f = tensor<2xf32>

// CHECK-LABEL: @main
// CHECK-NEXT: %0 = "tf.Sin"(%arg0)
// CHECK-NEXT: %1 = "tf.Sin"(%0)
// CHECK-NEXT: %2 = "tf.Cos"(%1)
// CHECK-NEXT: "tf.If"
func.func @main(%x: !f, %flag: tensor<i1>) -> !f {
  %0 = "tf.StatefulPartitionedCall"(%x) <{f = @outer}> : (!f) -> !f
  %1 = "tf.PartitionedCall"(%0) <{f = #tf_type.func<@branch, {}>}> : (!f) -> !f
  %2 = "tf.If"(%flag, %1) <{then_branch = @branch, else_branch = @branch}> : (tensor<i1>, !f) -> !f
  return %2 : !f
}
func.func private @inner(%x: !f) -> !f {
  %0 = "tf.Sin"(%x) {attr_map = "0:T"} : (!f) -> !f
  return %0 : !f
}
func.func private @outer(%x: !f) -> !f {
  %0 = func.call @inner(%x) : (!f) -> !f
  %1 = "tf.PartitionedCall"(%0) <{f = @inner}> : (!f) -> !f
  return %1 : !f
}
// CHECK: func.func private @branch
func.func private @branch(%x: !f) -> !f {
  %0 = "tf.Cos"(%x) : (!f) -> !f
  return %0 : !f
}

// -----

// expected-error @+1 {{@again cannot be inlined: the calls that lead to it are recursive}}
module {
  func.func @again() {
    func.call @again() : () -> ()
    return
  }
}

// -----

// expected-error @+1 {{tf.PartitionedCall calls @absent, which has no body}}
module {
  func.func @caller() {
    "tf.PartitionedCall"() <{f = @absent}> : () -> ()
    return
  }
}
