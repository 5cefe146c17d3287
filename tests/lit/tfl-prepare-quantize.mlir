// RUN: quantlens-opt %s --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(tfl-prepare-quantize{quantize-signed post-training-quantize}))' \
// RUN:   | FileCheck %s

!f = tensor<1x2xf32>
!w = tensor<2x2xf32>
!b = tensor<2xf32>
#small = dense<[-1.0, 2.0]> : tensor<2xf32>
#positive = dense<[0.0, 6.0]> : tensor<2xf32>
#large = dense<[-8.0, 8.0]> : tensor<2xf32>

// CHECK-LABEL: @weights_and_bias
// CHECK: tfl.quantize"(%arg0) {{.*}}<i8:f32, 0.011764705882352941:-43>>}> {volatile}
// CHECK: tfl.quantize{{.*}}<i8<-127:127>:f32:0, {0.0078740157480314959,0.023622047244094488}>
// CHECK: tfl.quantize{{.*}}<i32:f32:0, {9.2635479388605835E-5,2.779064381658175E-4}>
// CHECK: tfl.fully_connected
// CHECK-NEXT: tfl.quantize{{.*}}0.023529411764705882:-128>
func.func @weights_and_bias(%x: !f) -> !f {
  %0 = "quantfork.stats"(%x) <{layerStats = #small}> : (!f) -> !f
  %w = "tfl.pseudo_const"() <{value = dense<[[1.0, 0.5], [-2.0, 3.0]]> : !w}> : () -> !w
  %b = arith.constant dense<[0.1, 0.2]> : !b
  %1 = "tfl.fully_connected"(%0, %w, %b) : (!f, !w, !b) -> !f
  %2 = "quantfork.stats"(%1) <{layerStats = #positive}> : (!f) -> !f
  return %2 : !f
}

// The second user of the shared weights keeps the ordinary scale.
// CHECK-LABEL: @bias_overflow
// CHECK-DAG: tfl.quantize{{.*}}<i8<-127:127>:f32:0, {7.91624{{[0-9]*}}E-6,3.937{{[0-9]*}}E-7}>
// CHECK-DAG: tfl.quantize{{.*}}<i8<-127:127>:f32:0, {7.874{{[0-9]*}}E-7,3.937{{[0-9]*}}E-7}>
// CHECK-DAG: tfl.quantize{{.*}}<i32:f32:0, {9.3132{{[0-9]*}}E-8,
func.func @bias_overflow(%x: !f) -> (!f, !f) {
  %0 = "quantfork.stats"(%x) <{layerStats = #small}> : (!f) -> !f
  %w = arith.constant dense<[[1.0e-4, 0.0], [0.0, -5.0e-5]]> : !w
  %b = arith.constant dense<[100.0, 1.0]> : !b
  %1 = "tfl.fully_connected"(%0, %w, %b) : (!f, !w, !b) -> !f
  %2 = "tfl.fully_connected"(%0, %w) : (!f, !w) -> !f
  return %1, %2 : !f, !f
}

// CHECK-LABEL: @same_scale_and_fixed_outputs_ignore_their_ranges
// CHECK: tfl.max_pool_2d
// CHECK-NEXT: tfl.quantize{{.*}}0.011764705882352941:-43>
// CHECK: tfl.softmax
// CHECK-NEXT: tfl.quantize{{.*}}3.906250e-03:-128>
// CHECK-NEXT: tfl.dequantize
// CHECK-NEXT: return
func.func @same_scale_and_fixed_outputs_ignore_their_ranges(%x: !f) -> !f {
  %0 = "quantfork.stats"(%x) <{layerStats = #small}> : (!f) -> !f
  %1 = "tfl.max_pool_2d"(%0) : (!f) -> !f
  %2 = "quantfork.stats"(%1) <{layerStats = #positive}> : (!f) -> !f
  %3 = "tfl.softmax"(%2) : (!f) -> !f
  %4 = "quantfork.stats"(%3) <{layerStats = #positive}> : (!f) -> !f
  return %4 : !f
}

// CHECK-LABEL: @inputs_take_the_range_of_a_concatenation
// CHECK-COUNT-3: tfl.quantize{{.*}}<i8:f32, 0.062745098039215685:-1>>}>
// CHECK-NOT: tfl.quantize
func.func @inputs_take_the_range_of_a_concatenation(%x: !f, %y: !f) -> !w {
  %0 = "quantfork.stats"(%x) <{layerStats = #small}> : (!f) -> !f
  %1 = "quantfork.stats"(%y) <{layerStats = #large}> : (!f) -> !f
  %2 = "tfl.concatenation"(%0, %1) : (!f, !f) -> !w
  %3 = "quantfork.stats"(%2) <{layerStats = #large}> : (!w) -> !w
  return %3 : !w
}

// The result's range would cut off the negative values that the other user needs.
// CHECK-LABEL: @a_shared_input_is_not_clipped
// CHECK: %[[WIDE:.*]] = "tfl.quantize"(%arg0) {{.*}}0.062745098039215685:-1>
// CHECK: "tfl.quantize"(%[[WIDE]]) {{.*}}0.023529411764705882:-128>
func.func @a_shared_input_is_not_clipped(%x: !f) -> (!f, !f) {
  %0 = "quantfork.stats"(%x) <{layerStats = #large}> : (!f) -> !f
  %zero = arith.constant dense<0.0> : !f
  %1 = "tfl.maximum"(%0, %zero) : (!f, !f) -> !f
  %2 = "quantfork.stats"(%1) <{layerStats = #positive}> : (!f) -> !f
  return %0, %2 : !f, !f
}

// The inner result is wider than its first input, so it must not take that input's type.
// CHECK-LABEL: @a_typed_input_does_not_clip_its_sibling
// CHECK: tfl.minimum
// CHECK-NEXT: tfl.quantize{{.*}}0.011764705882352941:-43>
// CHECK-NEXT: tfl.dequantize
// CHECK-NEXT: tfl.minimum
func.func @a_typed_input_does_not_clip_its_sibling(%x: !f, %y: !f) -> (!f, !f) {
  %0 = "quantfork.stats"(%x) <{layerStats = #positive}> : (!f) -> !f
  %1 = "quantfork.stats"(%y) <{layerStats = #small}> : (!f) -> !f
  %2 = "tfl.minimum"(%0, %1) : (!f, !f) -> !f
  %3 = "quantfork.stats"(%2) <{layerStats = #small}> : (!f) -> !f
  %4 = "tfl.minimum"(%3, %1) : (!f, !f) -> !f
  %5 = "quantfork.stats"(%4) <{layerStats = #small}> : (!f) -> !f
  return %0, %5 : !f, !f
}

// Each need gets its own requantize, and equal needs share one.
!a = tensor<1x2x!quant.uniform<u8:f32, 1.0:128>>
!c = tensor<2x2x!quant.uniform<i8:f32, 2.0>>
!d = tensor<2x2x!quant.uniform<i8:f32, 3.0>>
// CHECK-LABEL: @conflicts
// CHECK: %[[Q:.*]] = "tfl.quantize"(%arg0) {{.*}}<i8:f32, 1.000000e+00>>}> :
// CHECK-COUNT-2: "tfl.quantize"(%[[Q]])
// CHECK-NOT: "tfl.quantize"(%[[Q]])
func.func @conflicts(%x: !f) -> (!c, !d) {
  %q = "tfl.quantize"(%x) <{qtype = !a}> : (!f) -> !a
  %0 = "tfl.dequantize"(%q) : (!a) -> !f
  %1 = "tfl.concatenation"(%0, %0) : (!f, !f) -> !w
  %2 = "tfl.quantize"(%1) <{qtype = !c}> : (!w) -> !c
  %3 = "tfl.concatenation"(%0, %0) : (!f, !f) -> !w
  %4 = "tfl.quantize"(%3) <{qtype = !d}> : (!w) -> !d
  return %2, %4 : !c, !d
}

// CHECK-LABEL: @a_lookup_table_keeps_its_whole_range
// CHECK: tfl.quantize{{.*}}0.062745098039215685:-1>
// CHECK: tfl.gather
func.func @a_lookup_table_keeps_its_whole_range(%row: tensor<1xi32>) -> !f {
  %table = arith.constant dense<[[-1.0, 2.0], [-8.0, 8.0]]> : !w
  %0 = "tfl.gather"(%table, %row) : (!w, tensor<1xi32>) -> !f
  %1 = "quantfork.stats"(%0) <{layerStats = #small}> : (!f) -> !f
  return %1 : !f
}

// The second sum has another user, which needs its negative values.
// CHECK-LABEL: @activations_fuse
// CHECK: "tfl.add"({{.*}}) <{fused_activation_function = "RELU6"}>
// CHECK-NEXT: tfl.quantize{{.*}}0.023529411764705882:-128>
// CHECK: "tfl.add"({{.*}}) : (
// CHECK-NEXT: tfl.relu
func.func @activations_fuse(%x: !f) -> (!f, !f) {
  %0 = "tfl.add"(%x, %x) : (!f, !f) -> !f
  %1 = "quantfork.stats"(%0) <{layerStats = #large}> : (!f) -> !f
  %2 = "tfl.relu6"(%1) : (!f) -> !f
  %3 = "quantfork.stats"(%2) <{layerStats = #positive}> : (!f) -> !f
  %4 = "tfl.add"(%3, %3) : (!f, !f) -> !f
  %5 = "tfl.relu"(%4) : (!f) -> !f
  return %4, %5 : !f, !f
}

// CHECK-LABEL: @division_by_a_constant
// CHECK: dense<[5.000000e-01, -2.500000e-01]>
// CHECK: "tfl.mul"({{.*}}) <{fused_activation_function = "RELU"}>
func.func @division_by_a_constant(%x: !f) -> !f {
  %0 = "quantfork.stats"(%x) <{layerStats = #small}> : (!f) -> !f
  %c = arith.constant dense<[2.0, -4.0]> : !b
  %1 = "tfl.div"(%0, %c) <{fused_activation_function = "RELU"}> : (!f, !b) -> !f
  return %1 : !f
}

// D4
// CHECK-LABEL: @ops_that_stay_float
// CHECK: %[[MASK:.*]] = arith.constant
// CHECK-NEXT: "tfl.add"(%{{.*}}, %[[MASK]]) {_tfl_quant_trait = "not_quantizable"}
func.func @ops_that_stay_float(%x: !f) -> !f {
  %0 = "quantfork.stats"(%x) <{layerStats = #small}> : (!f) -> !f
  %mask = arith.constant dense<[0.0, 0xFF800000]> : !b
  // expected-warning @below {{ADD stays float: element 1 of its constant '' is -inf}}
  %1 = "tfl.add"(%0, %mask) : (!f, !b) -> !f
  // expected-warning @below {{ELU stays float, like 1 more: the runtime has no int8 kernel}}
  %2 = "tfl.elu"(%1) : (!f) -> !f
  %3 = "tfl.elu"(%2) : (!f) -> !f
  return %3 : !f
}

// CHECK-LABEL: @no_range_at_all
// CHECK-NOT: tfl.quantize
func.func @no_range_at_all(%x: !f) -> !f {
  %0 = "tfl.logistic"(%x) : (!f) -> !f
  return %0 : !f
}
