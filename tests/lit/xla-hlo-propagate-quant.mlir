// RUN: quantlens-opt %s --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(xla-hlo-propagate-quant{target=cpu}))' \
// RUN:   | FileCheck %s -DA='!quant.uniform<i8:f32, 1.000000e+00>' \
// RUN:       -DB='!quant.uniform<i8:f32, 2.000000e+00>' -DC='!quant.uniform<i8:f32, 3.000000e+00>'
// RUN: quantlens-opt %s --mlir-disable-threading -o /dev/null \
// RUN:   --pass-pipeline='builtin.module(func.func(xla-hlo-propagate-quant{dump}))' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DUMP

!f = tensor<2xf32>
!a = !quant.uniform<i8:f32, 1.0>
!b = !quant.uniform<i8:f32, 2.0>
!c = !quant.uniform<i8:f32, 3.0>
!w = !quant.uniform<i8<-127:127>:f32, 0.5>

// D13: an empty port matches the kernel that fills it.
// CHECK-LABEL: @the_first_immutable_port_wins
// CHECK: input_specs = {{.}}[[A]], [[A]]], {{.*}}output_specs = {{.}}[[A]]]
// DUMP: ===>>>generic.concat : (!quant.uniform<i8:f32, 1.000000e+00>,!quant.uniform<i8:f32, 1.000000e+00>,) -> (!quant
func.func @the_first_immutable_port_wins(%x: !f, %y: !f) -> !f {
  %0 = "quantfork.region"(%x, %y) <{logical_kernel = "generic.concat",
      input_specs = [!a, !b], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  return %0 : !f
}

// D8: conflicts alone are a change.
// CHECK-LABEL: @an_immutable_result_wins
// CHECK: input_specs = {{.}}[[C]], [[C]]], {{.*}}output_specs = {{.}}[[C]]]
func.func @an_immutable_result_wins(%x: !f, %y: !f) -> !f {
  %0 = "quantfork.region"(%x, %y) <{logical_kernel = "generic.concat",
      input_specs = [!a, !b], output_specs = [!c]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  return %0 : !f
}

// D7: each consumer has its own need, and the one with none keeps the value's type.
// CHECK-LABEL: @a_need_for_each_port
// CHECK: input_specs = {{.}}[[B]], [[B]]], {{.*}}output_specs = {{.}}[[B]]]
// CHECK: input_specs = {{.}}[[C]], [[C]]], {{.*}}output_specs = {{.}}[[C]]]
// CHECK: input_specs = {{.}}[[A]], [[A]]], {{.*}}output_specs = {{.}}f32]
func.func @a_need_for_each_port(%x: !f, %y: !f) -> !f {
  %0 = "quantfork.region"(%x, %x) <{logical_kernel = "generic.concat",
      input_specs = [!a, f32], output_specs = [!b]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  %1 = "quantfork.region"(%x, %x) <{logical_kernel = "generic.concat",
      input_specs = [f32, f32], output_specs = [!c]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  %2 = "quantfork.region"(%x, %x) <{logical_kernel = "generic.mul",
      input_specs = [f32, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  return %2 : !f
}

// D12: a consumer's own spec fills an empty state, or else is a requantize.
// CHECK-LABEL: @consumers_declare_types
// CHECK: input_specs = {{.}}f32, f32], {{.*}}output_specs = {{.}}[[A]]]
// CHECK: input_specs = {{.}}[[A]], [[B]]], {{.*}}output_specs = {{.}}f32]
// DUMP: {{^}}generic.mul : (_,_,) -> (
func.func @consumers_declare_types(%x: !f, %y: !f) -> !f {
  %0 = "quantfork.region"(%x, %y) <{logical_kernel = "generic.mul",
      input_specs = [f32, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  %1 = "quantfork.region"(%0, %0) <{logical_kernel = "generic.mul",
      input_specs = [!a, !b], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  return %1 : !f
}

// The bias waits until the concatenation has given the input a type.
// CHECK-LABEL: @bias
// CHECK: input_specs = {{.}}[[C]], [[C]]], {{.*}}output_specs = {{.}}[[C]]]
// CHECK: input_specs = {{.}}[[C]], {{.*}}, !quant.uniform<i32:f32, 1.500000e+00>]
func.func @bias(%x: !f, %y: !f, %z: !f) -> !f {
  %0 = "quantfork.region"(%x, %x) <{logical_kernel = "generic.concat",
      input_specs = [!c, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  %1 = "quantfork.region"(%0, %y, %z) <{logical_kernel = "generic.mul_add",
      input_specs = [f32, !w, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f, %p2: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f, !f) -> !f
  return %1 : !f
}

// CHECK-LABEL: @unknown
// CHECK: input_specs = {{.}}[[A]], f32], {{.*}}output_specs = {{.}}f32]
func.func @unknown(%x: !f, %y: !f, %z: !f) -> !f {
  // expected-warning @below {{the target has no such kernel}}
  %0 = "quantfork.region"(%x, %y) <{logical_kernel = "generic.sin",
      input_specs = [!a, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  // expected-warning @below {{the target has that kernel for other types only}}
  %1 = "quantfork.region"(%z, %y) <{logical_kernel = "generic.concat",
      input_specs = [!w, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f) -> !f
  return %1 : !f
}
