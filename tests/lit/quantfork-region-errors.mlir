// RUN: quantlens-opt %s --split-input-file --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(xla-hlo-propagate-quant))'

!f = tensor<2xf32>
func.func @main(%x: !f) -> !f {
  // expected-error @below {{has 2 input_specs for 1 ports}}
  %0 = "quantfork.region"(%x) <{logical_kernel = "k",
      input_specs = [f32, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f) -> !f
  return %0 : !f
}

// -----

!f = tensor<2xf32>
func.func @main(%x: !f) -> !f {
  // expected-error @below {{needs entry 0 of input_specs to be}}
  %0 = "quantfork.region"(%x) <{logical_kernel = "k",
      input_specs = [!f], output_specs = [f32]}> ({
  ^bb0(%p0: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f) -> !f
  return %0 : !f
}

// -----

!f = tensor<2xf32>
func.func @main(%x: !f) -> !f {
  // expected-error @below {{needs entry 0 of input_specs to be}}
  %0 = "quantfork.region"(%x) <{logical_kernel = "k",
      input_specs = [!quant.uniform<i8:f16, 1.0>], output_specs = [f32]}> ({
  ^bb0(%p0: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f) -> !f
  return %0 : !f
}

// -----

!f = tensor<2xf32>
// expected-error @below {{its bias can have no type}}
func.func @main(%x: !f, %y: !f, %z: !f) -> !f {
  %0 = "quantfork.region"(%x, %y, %z) <{logical_kernel = "generic.mul_add",
      input_specs = [!quant.uniform<i8:f32:0, {1.0, 2.0}>, !quant.uniform<i8<-127:127>:f32:0, {1.0, 2.0, 3.0}>, f32], output_specs = [f32]}> ({
  ^bb0(%p0: !f, %p1: !f, %p2: !f):
    "quantfork.return"(%p0) : (!f) -> ()
  }) : (!f, !f, !f) -> !f
  return %0 : !f
}
