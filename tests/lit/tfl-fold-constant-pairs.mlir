// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func(tfl-fold-constant-pairs))' | FileCheck %s

!f = tensor<2xf32>
!q = tensor<2x!quant.uniform<i32:f32, 0.5>>

// CHECK-LABEL: @main
// CHECK: %[[ROUNDED:.*]] = "tfl.pseudo_const"() <{value = dense<[5.000000e-01, -1.000000e+00]>
// CHECK: %[[TRAINED:.*]] = "tfl.dequantize"
// CHECK: return %[[ROUNDED]], %[[TRAINED]]
func.func @main() -> (!f, !f) {
  %c = arith.constant dense<[0.3, -1.1]> : !f
  %0 = "tfl.quantize"(%c) <{qtype = !q}> {volatile} : (!f) -> !q
  %1 = "tfl.dequantize"(%0) : (!q) -> !f
  %2 = "tfl.quantize"(%c) <{qtype = !q}> : (!f) -> !q
  %3 = "tfl.dequantize"(%2) : (!q) -> !f
  return %1, %3 : !f, !f
}
