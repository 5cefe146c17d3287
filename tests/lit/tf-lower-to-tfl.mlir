// RUN: quantlens-opt %s --pass-pipeline='builtin.module(tf-lower-to-tfl,func.func(tf-lower-to-flex))' | FileCheck %s

!f = tensor<1x2xf32>

// The trained scales follow their channels from the last axis to the first, in four bits.
// CHECK-LABEL: @trained_weights
// CHECK: %[[W:.*]] = "tfl.pseudo_const"() <{value = dense<{{\[\[}}1.000000e+00, 7.000000e+00], [2.000000e+00, -4.000000e+00]]>
// CHECK: %[[Q:.*]] = "tfl.quantize"(%[[W]]) <{qtype = tensor<2x2x!quant.uniform<i8<-7:7>:f32:0, {1.000000e+00,2.000000e+00}>>}> :
// CHECK: %[[DQ:.*]] = "tfl.dequantize"(%[[Q]])
// CHECK: "tfl.fully_connected"(%arg0, %[[DQ]], %{{.*}})
func.func @trained_weights(%x: !f) -> !f {
  %w = "tf.Const"() <{value = dense<[[1.2, 2.0], [9.0, -4.0]]> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
  %min = "tf.Const"() <{value = dense<[-7.0, -14.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %max = "tf.Const"() <{value = dense<[7.0, 14.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %q = "tf.FakeQuantWithMinMaxVarsPerChannel"(%w, %min, %max) <{narrow_range = true, num_bits = 4}> : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %y = "tf.MatMul"(%x, %q) : (!f, tensor<2x2xf32>) -> !f
  return %y : !f
}

// int8 saturates below, and a MINIMUM above.
// CHECK-LABEL: @few_bits
// CHECK: %[[TOP:.*]] = "tfl.pseudo_const"() <{value = dense<3.000000e+00>
// CHECK: %[[CLAMPED:.*]] = "tfl.minimum"(%arg0, %[[TOP]])
// CHECK: "tfl.quantize"(%[[CLAMPED]]) <{qtype = tensor<1x2x!quant.uniform<i8:f32, 1.000000e+00:-128>>}>
func.func @few_bits(%x: !f) -> !f {
  %y = "tf.FakeQuantWithMinMaxArgs"(%x) <{min = 0.0 : f32, max = 3.0 : f32, num_bits = 2}> : (!f) -> !f
  return %y : !f
}

// CHECK-LABEL: @by_type
// CHECK: "tfl.sin"
// CHECK: custom_code = "FlexSin"
func.func @by_type(%x: !f, %y: tensor<f64>) -> (!f, tensor<f64>) {
  %0 = "tf.Sin"(%x) : (!f) -> !f
  %1 = "tf.Sin"(%y) : (tensor<f64>) -> tensor<f64>
  return %0, %1 : !f, tensor<f64>
}

!q = tensor<1x2x!quant.uniform<i8:f32, 0.5>>

// CHECK-LABEL: @casts
// CHECK-NOT: tfl.from_tensorflow
// CHECK: "tfl.quantize"{{.*}}{volatile}
// CHECK: "tfl.dequantize"
func.func @casts(%x: !f) -> !f {
  %0 = "quantfork.qcast"(%x) {volatile} : (!f) -> !q
  %1 = "quantfork.dcast"(%0) : (!q) -> !f
  return %1 : !f
}
