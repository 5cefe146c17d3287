// RUN: quantlens-opt %s --quant-convert-fake-quant-to-qdq | FileCheck %s

!f = tensor<2xf32>
!s = tensor<f32>

// CHECK-LABEL: @bounds_behind_an_identity
func.func @bounds_behind_an_identity(%x: !f) -> !f {
  %min = "tf.Const"() <{value = dense<-1.0> : !s}> : () -> !s
  %max = "tf.Const"() <{value = dense<2.0> : !s}> : () -> !s
  %read = "tf.Identity"(%max) : (!s) -> !s
  // CHECK-NEXT: "quantfork.qcast"(%arg0) : {{.*}}<i8:f32, 0.011764705882352941:-43>
  // CHECK-NEXT: "quantfork.dcast"
  %0 = "tf.FakeQuantWithMinMaxVars"(%x, %min, %read) : (!f, !s, !s) -> !f
  return %0 : !f
}

// CHECK-LABEL: @what_stays
// CHECK-NOT: quantfork
func.func @what_stays(%x: !f, %bound: !s) -> !f {
  %three = "tf.Const"() <{value = dense<1.0> : tensor<3xf32>}> : () -> tensor<3xf32>
  %narrow = "tf.FakeQuantWithMinMaxArgs"(%x) <{num_bits = 4}> : (!f) -> !f
  %reversed = "tf.FakeQuantWithMinMaxArgs"(%narrow) <{min = 7.0 : f32}> : (!f) -> !f
  %unknown = "tf.FakeQuantWithMinMaxVars"(%reversed, %bound, %bound) : (!f, !s, !s) -> !f
  %misfit = "tf.FakeQuantWithMinMaxVarsPerChannel"(%unknown, %three, %three)
      : (!f, tensor<3xf32>, tensor<3xf32>) -> !f
  return %misfit : !f
}
