// RUN: quantlens-opt %s --verify-diagnostics --quant-prepare-quantize='input-ranges=-1|2' | FileCheck %s
// RUN: quantlens-opt %s --verify-diagnostics --quant-prepare-quantize=post-training-quantize --quant-post-quantize \
// RUN:   | FileCheck %s --check-prefix=CLEAN

!f = tensor<1x2xf32>
!w = tensor<2x2xf32>
!b = tensor<2xf32>
!fine = tensor<1x2x!quant.uniform<i8:f32, 0.25>>
!coarse = tensor<1x4x!quant.uniform<i8:f32, 0.5>>

// D5: a composite call's bias is guarded too: 100 / 1073741823, and the weights follow.
// CHECK-LABEL: @main
// CHECK-DAG: "quantfork.qcast"(%arg0) : {{.*}}<i8:f32, 0.011764705882352941:-43>
// CHECK-DAG: {volatile} {{.*}}<i32:f32, 9.31322575{{[0-9]*}}E-8>
// CHECK-DAG: {volatile} {{.*}}<i8<-127:127>:f32, 7.91624{{[0-9]*}}E-6>
func.func @main(%x: !f) -> !f {
  %weights = "tf.Const"() <{value = dense<[[1.0e-4, 0.0], [0.0, -5.0e-5]]> : !w}> : () -> !w
  %bias = "tf.Const"() <{value = dense<[100.0, 1.0]> : !b}> : () -> !b
  %0 = "tf.PartitionedCall"(%x, %weights, %bias) <{f = @composite_matmul_with_bias_fn_1}>
      {_tfl_quant_trait = "fully_quantizable"} : (!f, !w, !b) -> !f
  return %0 : !f
}

// D23: the trained Q stays in front of the requantize, so the clean-up cannot erase its range.
// CHECK-LABEL: @trained_input_of_a_concatenation
// CHECK: %[[TRAINED:.*]] = "quantfork.qcast"(%arg0) : {{.*}} 2.500000e-01>
// CHECK-NEXT: "quantfork.qcast"(%[[TRAINED]]) {volatile} {{.*}} 5.000000e-01>
// CLEAN-LABEL: @trained_input_of_a_concatenation
// CLEAN: %[[TRAINED:.*]] = "quantfork.qcast"(%arg0) : {{.*}} 2.500000e-01>
// CLEAN-NEXT: "quantfork.dcast"(%[[TRAINED]])
func.func @trained_input_of_a_concatenation(%x: !f) -> !coarse {
  %axis = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %q = "quantfork.qcast"(%x) : (!f) -> !fine
  %real = "quantfork.dcast"(%q) : (!fine) -> !f
  %0 = "tf.ConcatV2"(%real, %real, %axis) : (!f, !f, tensor<i32>) -> tensor<1x4xf32>
  %1 = "quantfork.qcast"(%0) : (tensor<1x4xf32>) -> !coarse
  return %1 : !coarse
}

// CHECK-LABEL: @inserted_quantizers_merge
// CHECK-NOT: 2.500000e-01
// CHECK: "quantfork.qcast"(%arg0) {volatile} {{.*}} 5.000000e-01>
func.func @inserted_quantizers_merge(%x: !f) -> !coarse {
  %q = "quantfork.qcast"(%x) {volatile} : (!f) -> !fine
  %real = "quantfork.dcast"(%q) : (!fine) -> !f
  %axis = "tf.Const"() <{value = dense<1> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.ConcatV2"(%real, %real, %axis) : (!f, !f, tensor<i32>) -> tensor<1x4xf32>
  %1 = "quantfork.qcast"(%0) : (tensor<1x4xf32>) -> !coarse
  return %1 : !coarse
}

// CHECK-LABEL: @calibrated_range_and_infinite_weights
// CHECK: "quantfork.qcast"(%arg0) {volatile} {{.*}}0.023529411764705882:-128>
// CHECK: "not_quantizable"
func.func @calibrated_range_and_infinite_weights(%x: !f) -> !f {
  %weights = "tf.Const"() <{value = dense<0x7F800000> : !w}> : () -> !w
  %0 = "quantfork.stats"(%x) <{layerStats = dense<[0.0, 6.0]> : !b}> : (!f) -> !f
  // expected-warning @+1 {{stays float: element 0 of its constant}}
  %1 = "tf.PartitionedCall"(%0, %weights) <{f = @composite_matmul_fn_1}>
      {_tfl_quant_trait = "fully_quantizable"} : (!f, !w) -> !f
  return %1 : !f
}
