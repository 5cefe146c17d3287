// RUN: quantlens-opt %s --pass-pipeline='builtin.module(tf-infer-shapes)' | FileCheck %s

!f = tensor<*xf32>
!i = tensor<*xi32>

// Known sizes are followed past an unknown batch size, and become constants.
// CHECK-LABEL: @computed_shape
// CHECK-SAME: -> (tensor<?x6x2xf32>, tensor<i32>)
// CHECK: "tf.Conv2D"{{.*}} -> tensor<?x3x2x2xf32>
// CHECK: %[[SIX:.*]] = "tf.Const"() <{value = dense<6> : tensor<i32>}>
// CHECK: return %{{.*}}, %[[SIX]]
func.func @computed_shape(%x: tensor<?x7x5x1xf32>, %w: tensor<3x3x1x2xf32>) -> (!f, !i) {
  %y = "tf.Conv2D"(%x, %w) <{padding = "VALID", strides = [1, 2, 2, 1]}> : (tensor<?x7x5x1xf32>, tensor<3x3x1x2xf32>) -> !f
  %shape = "tf.Shape"(%y) : (!f) -> !i
  %sizes:4 = "tf.Unpack"(%shape) : (!i) -> (!i, !i, !i, !i)
  %area = "tf.Mul"(%sizes#1, %sizes#2) : (!i, !i) -> !i
  %flat = "tf.Pack"(%sizes#0, %area, %sizes#3) : (!i, !i, !i) -> !i
  %z = "tf.Reshape"(%y, %flat) : (!f, !i) -> !f
  return %z, %area : !f, !i
}

// A size that the body changes is unknown, inside the loop and after it.
// CHECK-LABEL: @loop
// CHECK-SAME: -> tensor<?x4xf32>
// CHECK: @grow(%{{.*}}: tensor<?x4xf32>) -> tensor<?x4xf32>
func.func @loop(%x: tensor<1x4xf32>) -> !f {
  %y = "tf.While"(%x) <{body = @grow, cond = @goes_on, is_stateless = true}> : (tensor<1x4xf32>) -> !f
  return %y : !f
}
func.func private @grow(%x: !f) -> !f {
  %axis = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %y = "tf.ConcatV2"(%x, %x, %axis) : (!f, !f, tensor<i32>) -> !f
  return %y : !f
}
func.func private @goes_on(!f) -> tensor<i1>

// CHECK-LABEL: @malformed
// CHECK-SAME: -> tensor<*xf32>
func.func @malformed(%x: tensor<4xf32>) -> !f {
  %y = "tf.Pack"(%x) <{axis = 9}> : (tensor<4xf32>) -> !f
  return %y : !f
}
