// RUN: quantlens-opt %s --split-input-file --verify-diagnostics --quant-raise-flex-fallback \
// RUN:   | FileCheck %s --check-prefixes=CHECK,DEFAULT --implicit-check-not=no_fallback
// D15: protection never survives, not even on an op that the mode keeps anyway.
// RUN: quantlens-opt %s --split-input-file --verify-diagnostics \
// RUN:   --quant-raise-flex-fallback=mode=LEGACY_INTEGER \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LEGACY --implicit-check-not=no_fallback
// D18: a bad mode is an error even where there is nothing to convert.
// RUN: echo 'func.func @f() { return }' | not quantlens-opt --quant-raise-flex-fallback=mode=ALL \
// RUN:   2>&1 | FileCheck %s --check-prefix=MODE
// MODE: mode must be DEFAULT, LEGACY_INTEGER or empty; it is 'ALL'

!f = tensor<2xf32>

// CHECK-LABEL: @shared_half_of_a_clamp
func.func @shared_half_of_a_clamp(%x: !f) -> (!f, !f) {
  %low = "tf.Const"() <{value = dense<-1.0> : !f}> : () -> !f
  %high = "tf.Const"() <{value = dense<1.0> : !f}> : () -> !f
  // DEFAULT: %[[SHARED:.*]] = "tfl.custom"{{.*}}"FlexMinimum"
  // LEGACY: %[[SHARED:.*]] = "tf.Minimum"
  // CHECK-NEXT: %[[COPY:.*]] = "tf.Minimum"(%arg0,
  // CHECK-NEXT: %[[CLAMP:.*]] = "tf.Maximum"(%[[COPY]],
  // CHECK-NEXT: return %[[SHARED]], %[[CLAMP]]
  %0 = "tf.Minimum"(%x, %high) : (!f, !f) -> !f
  %1 = "tf.Maximum"(%0, %low) : (!f, !f) -> !f
  return %0, %1 : !f, !f
}

// D16: a vector that is added to an argument is no bias.
// CHECK-LABEL: @vector_added_to_an_argument
func.func @vector_added_to_an_argument(%x: !f) -> !f {
  %c = "tf.Const"() <{value = dense<[1.0, 2.0]> : !f}> : () -> !f
  // DEFAULT: "FlexAddV2"
  // LEGACY: "tf.AddV2"
  %0 = "tf.AddV2"(%x, %c) : (!f, !f) -> !f
  // CHECK-NEXT: "tf.Sin"
  %1 = "tf.Sin"(%0) {no_fallback} : (!f) -> !f
  return %1 : !f
}

// D17: regions and their terminators stay, and the ops in them are converted.
// CHECK-LABEL: @regions
func.func @regions(%x: !f, %flag: tensor<i1>) -> !f {
  // CHECK-NEXT: "tf.IfRegion"
  // CHECK-NEXT: "FlexSin"
  // CHECK-NEXT: "tf.Yield"
  // expected-warning @+1 {{tf.IfRegion stays: a Flex op cannot hold its regions}}
  %0 = "tf.IfRegion"(%flag) ({
    %1 = "tf.Sin"(%x) : (!f) -> !f
    "tf.Yield"(%1) : (!f) -> ()
  }, {
    "tf.Yield"(%x) : (!f) -> ()
  }) : (tensor<i1>) -> !f
  return %0 : !f
}

// D18: the NodeDef's attributes are sorted by name: T (54), axis (61786973), num (6E756D).
// CHECK-LABEL: @attribute_order
func.func @attribute_order(%x: tensor<1x2xf32>) -> !f {
  // CHECK: 0A0154{{.*}}0A0461786973{{.*}}0A036E756D
  %0 = "tf.Unpack"(%x) <{axis = 0}> : (tensor<1x2xf32>) -> !f
  return %0 : !f
}

// -----

func.func @each_faulty_op_is_named(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{tf.Novel cannot become a Flex op: TensorFlow's registry has no such op}}
  %0 = "tf.Novel"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error @+1 {{tf.SpaceToDepth cannot become a Flex op: it lacks the attribute 'block_size'}}
  %1 = "tf.SpaceToDepth"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
