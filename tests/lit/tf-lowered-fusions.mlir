// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func(tfl-simplify-layout,tfl-fold-batch-norm,tfl-fuse-activations))' | FileCheck %s

// A graph that did not come from TensorFlow passes through as it is.
// RUN: quantlens-opt %s > %t
// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func(tf-fold-constants),tf-lower-to-tfl,func.func(tfl-simplify-layout{lowered-only},tfl-fold-batch-norm{lowered-only},tfl-fuse-activations{lowered-only},tf-lower-to-flex))' | diff %t -

!f = tensor<1x2xf32>
!v = tensor<2xf32>
!w = tensor<2x2xf32>

// CHECK-LABEL: @scale_shift_and_clamp
// CHECK-DAG: %[[W:.*]] = "tfl.pseudo_const"() <{value = dense<{{\[\[}}2.000000e+00, 4.000000e+00], [-3.000000e+00, -4.000000e+00]]>
// CHECK-DAG: %[[B:.*]] = "tfl.pseudo_const"() <{value = dense<[4.000000e+00, -2.000000e+00]>
// CHECK: %[[Y:.*]] = "tfl.fully_connected"(%arg0, %[[W]], %[[B]]) <{fused_activation_function = "RELU6"}>
// CHECK-NEXT: return %[[Y]]
func.func @scale_shift_and_clamp(%x: !f) -> !f {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !w
  %b = arith.constant dense<1.0> : !v
  %0 = "tfl.fully_connected"(%x, %w, %b) : (!f, !w, !v) -> !f
  %c = arith.constant dense<[2.0, -1.0]> : !v
  %1 = "tfl.mul"(%c, %0) : (!v, !f) -> !f
  %2 = "tfl.add"(%1, %c) : (!f, !v) -> !f
  %3 = "tfl.relu"(%2) : (!f) -> !f
  %six = arith.constant dense<6.0> : tensor<f32>
  %4 = "tfl.minimum"(%3, %six) : (!f, tensor<f32>) -> !f
  return %4 : !f
}

// CHECK-LABEL: @after_an_activation
// CHECK: "tfl.mul"
func.func @after_an_activation(%x: !f) -> !f {
  %w = arith.constant dense<1.0> : !w
  %c = arith.constant dense<-2.0> : !v
  %0 = "tfl.fully_connected"(%x, %w, %c) <{fused_activation_function = "RELU"}> : (!f, !w, !v) -> !f
  %1 = "tfl.mul"(%0, %c) : (!f, !v) -> !f
  return %1 : !f
}

// CHECK-LABEL: @two_users
// CHECK: "tfl.relu"
func.func @two_users(%x: !f) -> (!f, !f) {
  %0 = "tfl.add"(%x, %x) : (!f, !f) -> !f
  %1 = "tfl.relu"(%0) : (!f) -> !f
  return %0, %1 : !f, !f
}

!nhwc = tensor<1x2x3x4xf32>
!nchw = tensor<1x4x2x3xf32>

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: %[[Y:.*]] = "tfl.tanh"(%arg0)
// CHECK-NEXT: return %[[Y]]
func.func @there_and_back(%x: !nhwc) -> !nhwc {
  %there = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %back = arith.constant dense<[0, 2, 3, 1]> : tensor<4xi32>
  %0 = "tfl.transpose"(%x, %there) : (!nhwc, tensor<4xi32>) -> !nchw
  %1 = "tfl.tanh"(%0) : (!nchw) -> !nchw
  %2 = "tfl.transpose"(%1, %back) : (!nchw, tensor<4xi32>) -> !nhwc
  return %2 : !nhwc
}
