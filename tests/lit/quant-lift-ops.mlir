// Ids count from 1 in program order: the function, its arguments, then its ops.
// RUN: quantlens-opt %s --quant-lift-ops='ops=6,8 name=block' | FileCheck %s
// RUN: quantlens-opt %s --quant-lift-ops='ops=6,8' --quant-lift-ops='ops=9' --quant-inline-calls \
// RUN:   | FileCheck %s --check-prefix=BACK
// RUN: not quantlens-opt %s --quant-lift-ops=ops=6,9 2>&1 | FileCheck %s --check-prefix=CYCLE
// RUN: not quantlens-opt %s --quant-lift-ops=ops=10,12 2>&1 | FileCheck %s --check-prefix=STATE
// RUN: not quantlens-opt %s --quant-lift-ops=ops=11 2>&1 | FileCheck %s --check-prefix=UNREAD
// RUN: not quantlens-opt %s --quant-lift-ops=ops=2 2>&1 | FileCheck %s --check-prefix=INPUT

// CYCLE: the ops cannot be one call: {{.*}} lies between them
// STATE: the ops cannot be one call: READ_VARIABLE would run after ASSIGN_VARIABLE
// UNREAD: no other op reads any of their results
// INPUT: no op has the id 2

// D21: the call follows all its arguments, and the early reader of a result moves behind it.
// CHECK-LABEL: func.func @main
// CHECK-NEXT: %[[SHARED:.*]] = "tfl.pseudo_const"() <{value = dense<2.0
// CHECK-NEXT: %[[CALL:.*]]:2 = "tf.PartitionedCall"(%arg0, %[[SHARED]]) {{.*}} f = @block_1
// CHECK-NEXT: "tfl.sub"(%[[CALL]]#0, %[[SHARED]])
// CHECK-LABEL: func.func private @block_1
// CHECK-NEXT: "tfl.pseudo_const"() <{value = dense<1.0
// CHECK-NEXT: "tfl.add"
// CHECK-NEXT: "tfl.mul"

// BACK-NOT: PartitionedCall
// BACK: "tfl.div"
// BACK-NOT: func.func

!f = tensor<2xf32>
!handle = tensor<!tf_type.resource>

func.func @main(%x: !f, %variable: !handle) -> (!f, !f, !f) {
  %own = "tfl.pseudo_const"() <{value = dense<1.0> : !f}> : () -> !f
  %shared = "tfl.pseudo_const"() <{value = dense<2.0> : !f}> : () -> !f
  %6 = "tfl.add"(%x, %own) : (!f, !f) -> !f
  %7 = "tfl.sub"(%6, %shared) : (!f, !f) -> !f
  %8 = "tfl.mul"(%6, %shared) : (!f, !f) -> !f
  %9 = "tfl.div"(%7, %8) : (!f, !f) -> !f
  %10 = "tfl.read_variable"(%variable) : (!handle) -> !f
  "tfl.assign_variable"(%variable, %9) : (!handle, !f) -> ()
  %12 = "tfl.read_variable"(%variable) : (!handle) -> !f
  return %9, %10, %12 : !f, !f, !f
}
