// RUN: quantlens-opt %s --verify-diagnostics --quant-post-quantize | FileCheck %s --check-prefixes=CHECK,NONE
// RUN: quantlens-opt %s --verify-diagnostics --quant-post-quantize=preserve-inputs-and-outputs \
// RUN:   | FileCheck %s --check-prefixes=CHECK,ENDS

!f = tensor<2xf32>
!i = tensor<2xi8>
!a = tensor<2x!quant.uniform<i8:f32, 0.5>>
!b = tensor<2x!quant.uniform<i8:f32, 0.25>>

// CHECK-LABEL: @pairs_at_the_ends_and_between
// ENDS-NEXT: qcast
// ENDS-NEXT: dcast
// CHECK-NEXT: tf.Sin
// CHECK-NEXT: tf.Cos
// ENDS-NEXT: qcast
// ENDS-NEXT: dcast
// NONE-NEXT: return %1
func.func @pairs_at_the_ends_and_between(%x: !f) -> !f {
  %0 = "quantfork.qcast"(%x) {volatile} : (!f) -> !a
  %1 = "quantfork.dcast"(%0) : (!a) -> !f
  %2 = "tf.Sin"(%1) : (!f) -> !f
  %3 = "quantfork.qcast"(%2) {volatile} : (!f) -> !a
  %4 = "quantfork.dcast"(%3) : (!a) -> !f
  %5 = "tf.Cos"(%4) : (!f) -> !f
  %6 = "quantfork.qcast"(%5) {volatile} : (!f) -> !a
  %7 = "quantfork.dcast"(%6) : (!a) -> !f
  return %7 : !f
}

// CHECK-LABEL: @trivial_requantize
// CHECK-NEXT: "tfl.add"{{.*}} -> {{.*}}2.500000e-01>>
// CHECK-NEXT: "quantfork.qcast"(%arg0)
// CHECK-NEXT: return
func.func @trivial_requantize(%x: !a) -> (!b, !b) {
  // expected-warning @+1 {{ADD now gives the type that its user needs}}
  %0 = "tfl.add"(%x, %x) : (!a, !a) -> !a
  %1 = "quantfork.qcast"(%0) : (!a) -> !b
  %2 = "quantfork.qcast"(%x) : (!a) -> !b
  return %1, %2 : !b, !b
}

// CHECK-LABEL: @storage_casts
// CHECK-NEXT: %0 = "quantfork.scast"(%arg1)
// CHECK-NEXT: %1 = "quantfork.scast"(%0)
// CHECK-NEXT: return %arg0, %arg1, %1
func.func @storage_casts(%x: !i, %q: !a) -> (!i, !a, !b) {
  %plain = "quantfork.scast"(%x) : (!i) -> !i
  %stored = "quantfork.scast"(%q) : (!a) -> !i
  %undone = "quantfork.scast"(%stored) : (!i) -> !a
  %rescaled = "quantfork.scast"(%stored) : (!i) -> !b
  return %plain, %undone, %rescaled : !i, !a, !b
}

// CHECK-LABEL: @identity_of_stored_integers
// CHECK-NEXT: %0 = "quantfork.dcast"(%arg0)
// CHECK-NEXT: %1 = "tf.Identity"(%0) : (tensor<2xf32>)
// CHECK-NEXT: return %1
func.func @identity_of_stored_integers(%q: !a) -> !f {
  %0 = "quantfork.scast"(%q) : (!a) -> !i
  %1 = "tf.Identity"(%0) : (!i) -> !i
  %2 = "quantfork.scast"(%1) : (!i) -> !a
  %3 = "quantfork.dcast"(%2) : (!a) -> !f
  return %3 : !f
}
