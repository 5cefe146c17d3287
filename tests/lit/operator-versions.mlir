// D24: export writes the versions of the op table, also for 16x8, and import accepts lower ones.
// RUN: quantlens-cli convert %s -o %t.tflite && quantlens-cli convert %t.tflite -o %t.mlir
// RUN: FileCheck %s < %t.mlir

// CHECK: tfl.conv_2d{{.*}}tfl.version = 4
// CHECK: tfl.depthwise_conv_2d{{.*}}tfl.version = 5
// CHECK: tfl.fully_connected{{.*}}tfl.version = 7
// CHECK: tfl.logistic{{.*}}tfl.version = 3
// CHECK: tfl.conv_2d{{.*}}tfl.version = 1
// CHECK: tfl.resize_bilinear{{.*}}tfl.version = 3
!x = tensor<1x1x1x1x!quant.uniform<i16:f32, 1.0>>
!w = tensor<1x1x1x1x!quant.uniform<i8:f32, 1.0>>
func.func @main(%x: !x, %w: !w, %b: tensor<1xi64>) -> (!x, !w) {
  %0 = "tfl.conv_2d"(%x, %w, %b) : (!x, !w, tensor<1xi64>) -> !x
  %1 = "tfl.depthwise_conv_2d"(%0, %w, %b) : (!x, !w, tensor<1xi64>) -> !x
  %2 = "tfl.fully_connected"(%1, %w, %b) : (!x, !w, tensor<1xi64>) -> !x
  %3 = "tfl.logistic"(%2) : (!x) -> !x
  %4 = "tfl.conv_2d"(%3, %w, %b) {tfl.version = 1 : i32} : (!x, !w, tensor<1xi64>) -> !x
  %5 = "tfl.resize_bilinear"(%w) <{half_pixel_centers = true}> : (!w) -> !w
  return %4, %5 : !x, !w
}
