// RUN: quantlens-opt %s --split-input-file --pass-pipeline='builtin.module(tf-lower-tensor-lists)' | FileCheck %s

!list = tensor<!tf_type.variant>

// CHECK-LABEL: @fixed_length
// CHECK-NOT: variant
// CHECK: "tf.Fill"
// CHECK: "tf.XlaDynamicUpdateSlice"
// CHECK-NOT: variant
// CHECK: return
func.func @fixed_length(%item: tensor<2xf32>, %index: tensor<i32>, %sizes: tensor<1xi32>) -> tensor<?x2xf32> {
  %0 = "tf.TensorListReserve"(%sizes, %index) <{element_dtype = f32}> : (tensor<1xi32>, tensor<i32>) -> !list
  %1 = "tf.TensorListSetItem"(%0, %index, %item) : (!list, tensor<i32>, tensor<2xf32>) -> !list
  %2 = "tf.TensorListStack"(%1, %sizes) : (!list, tensor<1xi32>) -> tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// -----

!list = tensor<!tf_type.variant>

// CHECK-LABEL: @growing
// CHECK: "tf.TensorListFromTensor"
func.func @growing(%x: tensor<3xf32>, %item: tensor<f32>, %sizes: tensor<0xi32>) -> tensor<i32> {
  %0 = "tf.TensorListFromTensor"(%x, %sizes) : (tensor<3xf32>, tensor<0xi32>) -> !list
  %1 = "tf.TensorListPushBack"(%0, %item) : (!list, tensor<f32>) -> !list
  %2 = "tf.TensorListLength"(%1) : (!list) -> tensor<i32>
  return %2 : tensor<i32>
}
