// D6: the weights are stored for the raised scale, so 1e-4 becomes 13 and not 127.
// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func( \
// RUN:   tfl-prepare-quantize{quantize-signed post-training-quantize disable-per-channel}, \
// RUN:   tfl-quantize))' | FileCheck %s

// CHECK: 7.91624{{[0-9]*}}E-6>>, value = dense<{{\[\[}}13, 0], [0, -6]]>
// CHECK: value = dense<[1073741823, 10737418]>
!f = tensor<1x2xf32>
!r = tensor<2xf32>
func.func @main(%x: !f) -> !f {
  %0 = "quantfork.stats"(%x) <{layerStats = dense<[-1.0, 2.0]> : !r}> : (!f) -> !f
  %w = arith.constant dense<[[1.0e-4, 0.0], [0.0, -5.0e-5]]> : tensor<2x2xf32>
  %b = arith.constant dense<[100.0, 1.0]> : !r
  %1 = "tfl.fully_connected"(%0, %w, %b) : (!f, tensor<2x2xf32>, !r) -> !f
  %2 = "quantfork.stats"(%1) <{layerStats = dense<[0.0, 101.0]> : !r}> : (!f) -> !f
  return %2 : !f
}
