// RUN: quantlens-opt %s --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(quant-lower-region-scales))' | FileCheck %s

!f = tensor<2xf32>
!a = !quant.uniform<i8:f32, 1.0>
!b = !quant.uniform<i8:f32, 2.0>
!c = !quant.uniform<i8:f32, 2.0:-3>
!w = !quant.uniform<i8<-127:127>:f32, 0.6>

// CHECK: output_multipliers = [array<i64: 1, 0>], output_ranges = [array<i64: -128, 127>]
// CHECK: output_multipliers = [array<i64: 1288490189, -1>], output_ranges = [array<i64: -3, 0>]
func.func @main(%x: !f, %y: !f) -> !f {
  %0 = "quantfork.region"(%x, %x) <{logical_kernel = "generic.concat",
      input_specs = [!a, !a], output_specs = [!a]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  %1 = "quantfork.region"(%0, %y, %y) <{logical_kernel = "generic.matmul_add",
      input_specs = [!a, !w, !quant.uniform<i32:f32, 0.6>], output_specs = [!c]}> ({
  ^bb0(%p0: !f, %p1: !f, %p2: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) {min = 0.0, max = 6.0} : (!f, !f, !f) -> !f
  // expected-warning @below {{its bias's scale is not the product}}
  %2 = "quantfork.region"(%1, %y, %y) <{logical_kernel = "generic.matmul_add",
      input_specs = [!b, !w, !quant.uniform<i32:f32, 0.6>], output_specs = [!c]}> ({
  ^bb0(%p0: !f, %p1: !f, %p2: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f, !f) -> !f
  return %2 : !f
}
