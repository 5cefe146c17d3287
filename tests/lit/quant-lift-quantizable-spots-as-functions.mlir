// RUN: quantlens-opt %s --quant-lift-quantizable-spots-as-functions | FileCheck %s --check-prefixes=CHECK,TF
// RUN: quantlens-opt %s --quant-lift-quantizable-spots-as-functions='target-opset=XLA min-elements-for-weights=5' \
// RUN:   | FileCheck %s --check-prefix=XLA
// RUN: quantlens-opt %s --quant-lift-quantizable-spots-as-functions=target-opset=UNIFORM_QUANTIZED \
// RUN:   | FileCheck %s --check-prefix=UNIFORM

!m = tensor<2x2xf32>
!i = tensor<2xi32>

// D20: owners are found by op and name, so two equal flags keep their own names.
// D22: defaults are filled in, x is mapped by position, and an op that is lifted twice has one map.
// CHECK-LABEL: func.func @a_shared_product
// CHECK-NEXT: (%arg0, %arg0) {{.*}} f = @composite_matmul_fn_2
// CHECK-NEXT: (%arg0, %arg0) {{.*}} f = @composite_matmul_with_relu_fn_1
// CHECK-COUNT-2: "tf.MatMul"(%arg0, %arg1) <{transpose_a = false, transpose_b = false}> {attr_map = "0:transpose_a,1:transpose_b"}
// XLA-LABEL: func.func @a_shared_product
// XLA-NOT: fully_quantizable
func.func @a_shared_product(%x: !m) -> (!m, !m) {
  %0 = "tf.MatMul"(%x, %x) : (!m, !m) -> !m
  %1 = "tf.Relu"(%0) : (!m) -> !m
  return %0, %1 : !m, !m
}

// CHECK-LABEL: func.func @b_gather_and_weights_behind_a_pair
// TF-COUNT-2: fully_quantizable
// XLA-LABEL: func.func @b_gather_and_weights_behind_a_pair
// XLA: f = @composite_gather_fn_1}> :
// XLA: f = @composite_matmul_fn_3}> {_tfl_quant_trait
// UNIFORM: f = @composite_gather_fn_1}> :
// UNIFORM: f = @composite_matmul_fn_3}> {_tfl_quant_trait
func.func @b_gather_and_weights_behind_a_pair(%rows: !i) -> !m {
  %table = "tf.Const"() <{value = dense<1.0> : !m}> : () -> !m
  %axis = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
  %0 = "tf.GatherV2"(%table, %rows, %axis) : (!m, !i, tensor<i32>) -> !m
  %q = "quantfork.qcast"(%table) : (!m) -> tensor<2x2x!quant.uniform<i8:f32, 0.5>>
  %weights = "quantfork.dcast"(%q) : (tensor<2x2x!quant.uniform<i8:f32, 0.5>>) -> !m
  %1 = "tf.MatMul"(%0, %weights) : (!m, !m) -> !m
  return %1 : !m
}

// A function with the older mark is not searched, and its name is not taken again.
// CHECK-LABEL: func.func private @composite_matmul_fn_1
// CHECK-NEXT: "tf.MatMul"
func.func private @composite_matmul_fn_1(%x: !m) -> !m attributes {tf_quant.fused_function} {
  %0 = "tf.MatMul"(%x, %x) : (!m, !m) -> !m
  return %0 : !m
}
