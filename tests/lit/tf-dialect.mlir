// RUN: quantlens-opt %s | quantlens-opt --cse | FileCheck %s

!f = tensor<2xf32>
!handle = tensor<!tf_type.resource<tensor<2xf32>>>

// CHECK-LABEL: @types_and_attributes
// CHECK-SAME: !tf_type.resource<tensor<2xf32>>{{.*}}!tf_type.variant>{{.*}}!tf_type.qint8{{.*}}!tf_type.f32ref
func.func @types_and_attributes(%a: !handle, %b: tensor<!tf_type.variant>,
                                %c: tensor<2x!tf_type.qint8>, %d: tensor<2x!tf_type.f32ref>) {
  // CHECK: <{shapes = [#tf_type.shape<*>, #tf_type.shape<>, #tf_type.shape<0x?x3>]}>
  // CHECK-SAME: {f = #tf_type.func<@callee, {k = 1 : i64}>, v = #tf_type.version<producer = 1>}
  "tf.Novel"() <{shapes = [#tf_type.shape<*>, #tf_type.shape<>, #tf_type.shape<0x?x3>]}>
      {f = #tf_type.func<@callee, {k = 1}>, v = #tf_type.version<producer = 1>} : () -> ()
  return
}

// CHECK-LABEL: @effects
func.func @effects(%x: !f, %variable: !handle, %flag: tensor<i1>) {
  %pure = "tf.MatMul"(%x, %x) {transpose_a = true} : (!f, !f) -> !f
  %constant = "tf.Const"() <{value = dense<1.0> : !f}> : () -> !f
  // CHECK-NEXT: tf.ReadVariableOp
  %stateful = "tf.ReadVariableOp"(%variable) : (!handle) -> !f
  // CHECK-NEXT: tf.PartitionedCall
  %call = "tf.PartitionedCall"(%x) <{f = @callee}> : (!f) -> !f
  // CHECK-NEXT: tf.Switch
  %control:2 = "tf.Switch"(%x, %flag) : (!f, tensor<i1>) -> (!f, !f)
  // CHECK-NEXT: tf.IfRegion
  %regions = "tf.IfRegion"(%flag) ({ "tf.Yield"(%x) : (!f) -> () }, { "tf.Yield"(%x) : (!f) -> () })
      : (tensor<i1>) -> !f
  return
}

// CHECK-LABEL: @short_forms
func.func @short_forms(%x: !f) -> !f {
  // CHECK-NEXT: "tfl.add"(%arg0, %arg0) <{fused_activation_function = "RELU"}>
  %0 = tfl.add %x, %x {fused_activation_function = "RELU"} : !f
  // CHECK-NEXT: "tfl.mul"(%0, %arg0) <{fused_activation_function = "NONE"}>
  %1 = tfl.mul(%0, %x) <{fused_activation_function = "NONE"}> : (!f, !f) -> !f
  // CHECK-NEXT: <{mode = "REFLECT"}>
  %2 = "tfl.mirror_pad"(%1) <{mode = #tfl<mirror_pad_attr REFLECT>}> : (!f) -> !f
  return %2 : !f
}

func.func private @callee(!f) -> !f
