// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func(tf-fold-constants))' | FileCheck %s

!f = tensor<2xf32>

// CHECK-LABEL: @arithmetic
// CHECK-NEXT: %[[C:.*]] = "tf.Const"() <{value = dense<[4.000000e+00, 9.000000e+00]>
// CHECK-NEXT: "tf.Mul"(%arg0, %[[C]])
func.func @arithmetic(%x: !f) -> !f {
  %c = "tf.Const"() <{value = dense<[2.0, -3.0]> : !f}> : () -> !f
  %0 = "tf.Identity"(%c) : (!f) -> !f
  %1 = "tf.Square"(%0) : (!f) -> !f
  %2 = "tf.Mul"(%x, %1) : (!f, !f) -> !f
  return %2 : !f
}

// CHECK-LABEL: @what_stays
// CHECK: "tf.Fill"
// CHECK: "tf.RandomUniform"
// CHECK: "tf.FakeQuantWithMinMaxArgs"
func.func @what_stays() -> (tensor<*xf32>, tensor<*xf32>, tensor<f32>) {
  %large = "tf.Const"() <{value = dense<9000> : tensor<2xi32>}> : () -> tensor<2xi32>
  %one = "tf.Const"() <{value = dense<1.0> : tensor<f32>}> : () -> tensor<f32>
  %0 = "tf.Fill"(%large, %one) : (tensor<2xi32>, tensor<f32>) -> tensor<*xf32>
  %1 = "tf.RandomUniform"(%large) : (tensor<2xi32>) -> tensor<*xf32>
  %2 = "tf.FakeQuantWithMinMaxArgs"(%one) : (tensor<f32>) -> tensor<f32>
  return %0, %1, %2 : tensor<*xf32>, tensor<*xf32>, tensor<f32>
}

// CHECK-LABEL: @constant_branch
// CHECK-NEXT: %[[Y:.*]] = "tf.Cos"(%arg0)
// CHECK-NEXT: return %[[Y]]
func.func @constant_branch(%x: !f) -> !f {
  %flag = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
  %no, %yes = "tf.Switch"(%x, %flag) : (!f, tensor<i1>) -> (!f, !f)
  %0 = "tf.Sin"(%no) : (!f) -> !f
  %1 = "tf.Cos"(%yes) : (!f) -> !f
  %2:2 = "tf.Merge"(%0, %1) : (!f, !f) -> (!f, tensor<i32>)
  return %2#0 : !f
}
