// RUN: quantlens-opt %s --pass-pipeline='builtin.module(tfl-merge-casts,tfl-concatenate-in-float,tfl-share-union-range)' \
// RUN:   | FileCheck %s

!f = tensor<4xf32>
!a = tensor<4x!quant.uniform<i8:f32, 0.5>>
!b = tensor<4x!quant.uniform<i8:f32, 0.25>>
!u = tensor<4x!quant.uniform<u8:f32, 0.5:128>>
!fine = tensor<4x!quant.uniform<i8:f32, 0.0078125>>
!both = tensor<8x!quant.uniform<i8:f32, 0.5>>
!wide = tensor<4x!quant.uniform<i16:f32, 0.5>>

// CHECK-LABEL: @there_and_back
// CHECK-NEXT: %[[Y:.*]] = "tfl.relu"(%arg0)
// CHECK-NEXT: return %[[Y]]
func.func @there_and_back(%x: !a) -> !a {
  %0 = "tfl.quantize"(%x) <{qtype = !u}> : (!a) -> !u
  %1 = "tfl.quantize"(%0) <{qtype = !a}> : (!u) -> !a
  %2 = "tfl.relu"(%1) : (!a) -> !a
  return %2 : !a
}

// CHECK-LABEL: @duplicates
// CHECK-NEXT: %[[Q:.*]] = "tfl.quantize"(%arg0)
// CHECK-NEXT: "tfl.add"(%[[Q]], %[[Q]])
func.func @duplicates(%x: !f) -> !a {
  %0 = "tfl.quantize"(%x) <{qtype = !a}> : (!f) -> !a
  %1 = "tfl.quantize"(%x) <{qtype = !a}> : (!f) -> !a
  %2 = "tfl.add"(%0, %1) : (!a, !a) -> !a
  return %2 : !a
}

// A pair rounds, two outputs are two tensors, and no kernel requantizes 8 bits to 16.
// CHECK-LABEL: @needed_casts
// CHECK-COUNT-5: quantize"
func.func @needed_casts(%x: !f, %y: !a) -> (!f, !f, !wide) {
  %0 = "tfl.quantize"(%x) <{qtype = !a}> : (!f) -> !a
  %1 = "tfl.dequantize"(%0) : (!a) -> !f
  %2 = "tfl.dequantize"(%0) : (!a) -> !f
  %3 = "tfl.dequantize"(%y) : (!a) -> !f
  %4 = "tfl.quantize"(%3) <{qtype = !wide}> : (!f) -> !wide
  return %1, %2, %4 : !f, !f, !wide
}

// The narrow input is read before its requantize, and the ops after it follow.
// CHECK-LABEL: @float_tail
// CHECK-DAG: %[[MOVED:.*]] = "tfl.squeeze"(%arg0)
// CHECK-DAG: %[[SCORES:.*]] = "tfl.dequantize"(%[[MOVED]])
// CHECK-DAG: %[[BOXES:.*]] = "tfl.dequantize"(%arg1)
// CHECK: %[[ALL:.*]] = "tfl.concatenation"(%[[SCORES]], %[[BOXES]])
// CHECK-NEXT: %[[Y:.*]] = "tfl.squeeze"(%[[ALL]])
// CHECK-NEXT: return %[[Y]] : tensor<8xf32>
func.func @float_tail(%scores: !fine, %boxes: !a) -> tensor<8xf32> {
  %0 = "tfl.quantize"(%scores) <{qtype = !a}> : (!fine) -> !a
  %1 = "tfl.squeeze"(%0) : (!a) -> !a
  %2 = "tfl.concatenation"(%1, %boxes) : (!a, !a) -> !both
  %3 = "tfl.squeeze"(%2) : (!both) -> !both
  %4 = "tfl.dequantize"(%3) : (!both) -> tensor<8xf32>
  return %4 : tensor<8xf32>
}

// CHECK-LABEL: @computed_with
// CHECK-NEXT: "tfl.concatenation"(%arg0, %arg0)
func.func @computed_with(%x: !a) -> !both {
  %0 = "tfl.concatenation"(%x, %x) : (!a, !a) -> !both
  %1 = "tfl.relu"(%0) : (!both) -> !both
  return %1 : !both
}

// CHECK-LABEL: @union_range
// CHECK-NEXT: "tfl.relu"(%arg0) {{.*}} -> [[WIDE:tensor<4x!quant.uniform<i8:f32, 5.0+e-01>>]]
// CHECK-NEXT: "tfl.maximum"{{.*}}([[WIDE]], [[WIDE]]) -> [[WIDE]]
func.func @union_range(%x: !a) -> !b {
  %0 = "tfl.relu"(%x) : (!a) -> !b
  %1 = "tfl.maximum"(%0, %x) : (!b, !a) -> !b
  return %1 : !b
}
