// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func(quant-wrap-regions))' | FileCheck %s
// RUN: echo '{"extends": "tflite", "kernels": [{"name": "tfl.add", "constraint": "OutputInputSameScale"}]}' > %t.json
// RUN: quantlens-opt %s --pass-pipeline='builtin.module(func.func( \
// RUN:   quant-wrap-regions, xla-hlo-propagate-quant{target=%t.json}, quant-unwrap-regions))' \
// RUN:   | FileCheck %s --check-prefix=DEVICE

// CHECK-NOT: quantfork.stats
// CHECK: "quantfork.region"(%arg0, %arg0) <{input_specs = [!quant.uniform<i8:f32, 0.011764705882352941:-43>,
// CHECK-SAME: logical_kernel = "tfl.add", output_specs = [!quant.uniform<i8:f32, 0.023529411764705882:-128>]
// CHECK: "tfl.add"(%arg1, %arg2)
// CHECK: logical_kernel = "tfl.mul", output_specs = [f32]

// This device adds only at one scale. D10: the constant's type comes from its contents.
// DEVICE: "tfl.quantize"(%arg0) {{.*}}0.023529411764705882:-128>
// DEVICE: tfl.add
// DEVICE: "tfl.quantize"(%cst) {{.*}}<i8:f32, 0.0078431372549019607:-128>
// DEVICE: tfl.mul
!f = tensor<2xf32>
func.func @main(%x: !f) -> !f {
  %0 = "quantfork.stats"(%x) <{layerStats = dense<[-1.0, 2.0]> : !f}> : (!f) -> !f
  %1 = "tfl.add"(%0, %0) : (!f, !f) -> !f
  %2 = "quantfork.stats"(%1) <{layerStats = dense<[0.0, 6.0]> : !f}> : (!f) -> !f
  %c = arith.constant dense<[1.0, 2.0]> : !f
  %3 = "tfl.mul"(%2, %c) : (!f, !f) -> !f
  return %3 : !f
}
