// RUN: quantlens-opt %s --pass-pipeline='builtin.module(quant-apply-rules{rules='"'"'[{"op": "MAX_POOL_2D", "range": [0, 2.55]}, {"op": "TANH", "precision": "int16"}, {"op": "HARD_SWISH", "precision": "int16"}]'"'"'},func.func(tfl-prepare-quantize{quantize-signed post-training-quantize},tfl-quantize,tfl-post-quantize{emit-quant-adaptor-ops},tfl-post-quantize-remove-qdq))' 2>&1 | FileCheck %s

// CHECK: warning: HARD_SWISH{{.*}} stays float: the runtime has no int16 kernel for it

// The pool's range holds for the op before it too. Only by way of float can int8 become int16.
// CHECK: "tfl.abs"{{.*}} -> tensor<1x2x2x1x!quant.uniform<i8:f32, 0.0{{(1|099)[0-9]*}}:-128>>
// CHECK-NEXT: "tfl.max_pool_2d"
// CHECK-NEXT: "tfl.dequantize"
// CHECK-NEXT: "tfl.quantize"{{.*}} -> tensor<1x2x2x1x!quant.uniform<i16:f32,
// CHECK-NEXT: "tfl.tanh"{{.*}} -> tensor<1x2x2x1x!quant.uniform<i16:f32, 3.0517578125E-5>>
// CHECK-NEXT: "tfl.dequantize"
// CHECK-NEXT: "tfl.hard_swish"
// CHECK-NEXT: return

!t = tensor<1x2x2x1xf32>
func.func @main(%x: !t) -> !t {
  %0 = "quantfork.stats"(%x) {layerStats = dense<[-9.0, 9.0]> : tensor<2xf32>} : (!t) -> !t
  %1 = "tfl.abs"(%0) : (!t) -> !t
  %2 = "quantfork.stats"(%1) {layerStats = dense<[0.0, 9.0]> : tensor<2xf32>} : (!t) -> !t
  %3 = "tfl.max_pool_2d"(%2) : (!t) -> !t
  %4 = "quantfork.stats"(%3) {layerStats = dense<[0.0, 9.0]> : tensor<2xf32>} : (!t) -> !t
  %5 = "tfl.tanh"(%4) : (!t) -> !t
  %6 = "quantfork.stats"(%5) {layerStats = dense<[0.0, 1.0]> : tensor<2xf32>} : (!t) -> !t
  %7 = "tfl.hard_swish"(%6) : (!t) -> !t
  %8 = "quantfork.stats"(%7) {layerStats = dense<[0.0, 1.0]> : tensor<2xf32>} : (!t) -> !t
  return %8 : !t
}
