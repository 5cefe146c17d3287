// DEFINE: %{run} = quantlens-opt %s 2>/dev/null --pass-pipeline
// RUN: %{run}='builtin.module(func.func(tfl-post-quantize{emit-quant-adaptor-ops}))' | FileCheck %s --check-prefixes=CHECK,FLOAT
// RUN: %{run}='builtin.module(func.func(tfl-post-quantize))' | FileCheck %s --check-prefixes=CHECK,INT8
// RUN: %{run}='builtin.module(func.func(tfl-post-quantize,tfl-unsigned-io))' | FileCheck %s --check-prefix=UINT8
// RUN: %{run}='builtin.module(func.func(tfl-post-quantize-remove-qdq))' | FileCheck %s --check-prefix=NONE

!f = tensor<2x3xf32>
!a = tensor<2x3x!quant.uniform<i8:f32, 0.5:-3>>
!b = tensor<2x3x!quant.uniform<i8:f32, 0.25>>
!u = tensor<2x3x!quant.uniform<u8:f32, 0.5:125>>
!t = tensor<3x2x!quant.uniform<i8:f32, 0.25>>

// FLOAT-LABEL: @float_island(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32>
// FLOAT-NEXT: tfl.quantize
// INT8-LABEL: @float_island(%arg0: tensor<2x3x!quant.uniform<i8{{.*}}) -> tensor<2x3x!quant.uniform<i8
// CHECK-NEXT: tfl.dequantize
// CHECK-NEXT: tfl.sin
// CHECK-NEXT: tfl.cos
// CHECK-NEXT: tfl.quantize
// FLOAT-NEXT: tfl.dequantize
// CHECK-NEXT: return
// UINT8: @float_island(%arg0: tensor<2x3x!quant.uniform<u8:f32, 5.000000e-01:125>>) -> tensor<2x3x!quant.uniform<u8:f32, 2.500000e-01:128>>
// NONE-LABEL: @float_island
// NONE-NEXT: tfl.sin
// NONE-NEXT: tfl.cos
// NONE-NEXT: return
func.func @float_island(%x: !f) -> !f {
  %0 = "tfl.quantize"(%x) <{qtype = !a}> {volatile} : (!f) -> !a
  %1 = "tfl.dequantize"(%0) : (!a) -> !f
  %2 = "tfl.sin"(%1) : (!f) -> !f
  %3 = "tfl.quantize"(%2) <{qtype = !b}> {volatile} : (!f) -> !b
  %4 = "tfl.dequantize"(%3) : (!b) -> !f
  %5 = "tfl.cos"(%4) : (!f) -> !f
  %6 = "tfl.quantize"(%5) <{qtype = !b}> {volatile} : (!f) -> !b
  %7 = "tfl.dequantize"(%6) : (!b) -> !f
  return %7 : !f
}

// A called graph keeps its types, and a trained pair is never removed.
// CHECK-LABEL: @called(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32>
// NONE-LABEL: @called
// NONE-NEXT: tfl.quantize
// NONE-NEXT: tfl.dequantize
func.func private @called(%x: !f) -> !f {
  %0 = "tfl.quantize"(%x) <{qtype = !a}> : (!f) -> !a
  %1 = "tfl.dequantize"(%0) : (!a) -> !f
  return %1 : !f
}

// Only the first folds: the others have a fixed type, a shared scale, or another storage.
// CHECK-LABEL: @trivial_requantize
// CHECK-NEXT: "tfl.abs"(%arg0) {{.*}} -> tensor<2x3x!quant.uniform<i8:f32, 2.500000e-01>>
// CHECK-NEXT: tfl.tanh
// CHECK-COUNT-3: tfl.quantize
func.func @trivial_requantize(%x: !a) -> (!b, !b, !b, !u) {
  %0 = "tfl.abs"(%x) : (!a) -> !a
  %1 = "tfl.quantize"(%0) <{qtype = !b}> : (!a) -> !b
  %2 = "tfl.tanh"(%x) : (!a) -> !a
  %3 = "tfl.quantize"(%2) <{qtype = !b}> : (!a) -> !b
  %4 = "tfl.reshape"(%x) : (!a) -> !a
  %5 = "tfl.quantize"(%4) <{qtype = !b}> : (!a) -> !b
  %6 = "tfl.relu"(%x) : (!a) -> !a
  %7 = "tfl.quantize"(%6) <{qtype = !u}> : (!a) -> !u
  return %1, %3, %5, %7 : !b, !b, !b, !u
}

// CHECK-LABEL: @constant_layout
// CHECK-NEXT: value = dense<{{\[\[}}1, 4], [2, 5], [3, 6]]>
// CHECK-NEXT: value = dense<{{\[\[}}1, 2], [3, 4], [5, 6]]>
// CHECK-NEXT: return
func.func @constant_layout() -> (!t, !t) {
  %c = "tfl.pseudo_qconst"() <{qtype = !b, value = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>}> : () -> !b
  %order = arith.constant dense<[1, 0]> : tensor<2xi32>
  %0 = "tfl.transpose"(%c, %order) : (!b, tensor<2xi32>) -> !t
  %1 = "tfl.reshape"(%c) : (!b) -> !t
  return %0, %1 : !t, !t
}

// CHECK-LABEL: @unused_recurrent_ops
// CHECK-NEXT: tfl.svdf
// CHECK-NEXT: return
func.func @unused_recurrent_ops(%x: !a) -> !a {
  %0 = "tfl.lstm"(%x) : (!a) -> !a
  %1 = "tfl.svdf"(%x) : (!a) -> !a
  return %1 : !a
}
