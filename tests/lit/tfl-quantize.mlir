// RUN: quantlens-opt %s --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(func.func(tfl-quantize{ops-blocklist=tfl.mul locs-blocklist=keep}))' \
// RUN:   | FileCheck %s

!f = tensor<6xf32>
!a = tensor<6x!quant.uniform<i8:f32, 0.5:-3>>
!b = tensor<6x!quant.uniform<i8:f32, 0.25>>
!tiny = tensor<6x!quant.uniform<i8:f32, 1.0e-8>>
#values = dense<[0.25, -0.25, 0.75, -0.75, 1.25, 200.0]> : !f

// CHECK-LABEL: @absorbs_casts
// CHECK-NEXT: %[[C:.*]] = "tfl.pseudo_qconst"() {{.*}}value = dense<[-3, -4, -2, -5, -1, 127]> : tensor<6xi8>
// CHECK-NEXT: %[[SUM:.*]] = "tfl.add"(%arg0, %[[C]]) <{fused_activation_function = "RELU"}> {tfl.version = 2 : i32}
// CHECK-NEXT: return %[[SUM]]
func.func @absorbs_casts(%x: !a) -> !b {
  %c = arith.constant #values
  %cq = "tfl.quantize"(%c) <{qtype = !a}> {volatile} : (!f) -> !a
  %cd = "tfl.dequantize"(%cq) : (!a) -> !f
  %0 = "quantfork.dcast"(%x) : (!a) -> !f
  %1 = "tfl.add"(%0, %cd) <{fused_activation_function = "RELU"}> {tfl.version = 1 : i32} : (!f, !f) -> !f
  %2 = "quantfork.qcast"(%1) : (!f) -> !b
  return %2 : !b
}

// An inserted pair reverts to the float constant; a trained one stays.
// CHECK-LABEL: @blocklists
// CHECK-DAG: %[[FLOAT:.*]] = arith.constant
// CHECK-DAG: %[[TRAINED:.*]] = "tfl.pseudo_qconst"
// CHECK: %[[ROUNDED:.*]] = "tfl.dequantize"(%[[TRAINED]])
// CHECK: "tfl.mul"(%[[FLOAT]], %[[ROUNDED]])
// CHECK: "tfl.abs"(%[[ROUNDED]])
func.func @blocklists() -> (!b, !b) {
  %c = arith.constant #values
  %0 = "tfl.quantize"(%c) <{qtype = !a}> {volatile} : (!f) -> !a
  %1 = "tfl.dequantize"(%0) : (!a) -> !f
  %2 = "tfl.quantize"(%c) <{qtype = !b}> : (!f) -> !b
  %3 = "tfl.dequantize"(%2) : (!b) -> !f
  %4 = "tfl.mul"(%1, %3) : (!f, !f) -> !f
  %5 = "tfl.quantize"(%4) <{qtype = !b}> : (!f) -> !b
  %6 = "tfl.abs"(%3) {tfl.tensors = [#tfl.tensor<0, "keep">]} : (!f) -> !f
  %7 = "tfl.quantize"(%6) <{qtype = !b}> : (!f) -> !b
  return %5, %7 : !b, !b
}

// CHECK-LABEL: @quantize_of_dequantize
// CHECK-NEXT: %[[R:.*]] = "tfl.quantize"(%arg0)
// CHECK-NEXT: return %arg0, %[[R]]
func.func @quantize_of_dequantize(%x: !a) -> (!a, !b) {
  %0 = "tfl.dequantize"(%x) : (!a) -> !f
  %1 = "tfl.quantize"(%0) <{qtype = !a}> : (!f) -> !a
  %2 = "tfl.quantize"(%0) <{qtype = !b}> : (!f) -> !b
  return %1, %2 : !a, !b
}

// CHECK-LABEL: @an_unused_result_takes_the_shared_type
// CHECK-NEXT: "tfl.split_v"(%arg0)
func.func @an_unused_result_takes_the_shared_type(%x: !a) -> !a {
  %0 = "tfl.dequantize"(%x) : (!a) -> !f
  %1:2 = "tfl.split_v"(%0) : (!f) -> (!f, tensor<0xf32>)
  %2 = "tfl.quantize"(%1#0) <{qtype = !a}> : (!f) -> !a
  return %2 : !a
}

// CHECK-LABEL: @types_that_the_runtime_gets_wrong
// CHECK-COUNT-3: (tensor<6xf32>{{.*}}) -> tensor<6xf32>
func.func @types_that_the_runtime_gets_wrong(%x: !a) -> (!b, !tiny, !f) {
  %0 = "tfl.dequantize"(%x) : (!a) -> !f
  // expected-warning @below {{RESHAPE stays float: its inputs and outputs need one scale}}
  %1 = "tfl.reshape"(%0) : (!f) -> !f
  %2 = "tfl.quantize"(%1) <{qtype = !b}> : (!f) -> !b
  // expected-warning @below {{the runtime would abort}}
  %3 = "tfl.add"(%0, %0) : (!f, !f) -> !f
  %4 = "tfl.quantize"(%3) <{qtype = !tiny}> : (!f) -> !tiny
  // expected-warning @below {{RELU stays float: one of its inputs or outputs has no range}}
  %5 = "tfl.relu"(%0) : (!f) -> !f
  return %2, %4, %5 : !b, !tiny, !f
}

// CHECK-LABEL: @only_pure_ops_die
// CHECK-NEXT: tfl.assign_variable
// CHECK-NEXT: tfl.custom
// CHECK-NEXT: return
func.func @only_pure_ops_die(%x: !f, %variable: tensor<!tf_type.resource>) {
  %0 = "tfl.sin"(%x) : (!f) -> !f
  "tfl.assign_variable"(%variable, %x) : (tensor<!tf_type.resource>, !f) -> ()
  %1 = "tfl.custom"(%x) <{custom_code = "Log", custom_option = #tfl<const_bytes : "0x00FF">}> : (!f) -> !f
  return
}
