// DEFINE: %{options} =
// DEFINE: %{prepare} = quantlens-opt %s --pass-pipeline='builtin.module(func.func(tfl-prepare-quantize{%{options}}))' 2>&1

// REDEFINE: %{options} = input-ranges=-1|2
// RUN: %{prepare} | FileCheck %s --check-prefix=UINT8
// UINT8: tfl.quantize"(%arg0) {{.*}}<u8:f32, 0.011764705882352941:85>>}> :
// UINT8: tfl.quantize{{.*}}<u8<1:255>:f32, 0.01968503937007874:103>
// UINT8: tfl.quantize{{.*}}<u8:f32, 7.812500e-03:128>

// REDEFINE: %{options} = input-ranges=-1|2 quantize-signed disable-per-channel legacy-float-scale
// RUN: %{prepare} | FileCheck %s --check-prefix=PER-TENSOR
// PER-TENSOR: tfl.quantize{{.*}}<i8<-127:127>:f32, 0.023622047156095505>

// REDEFINE: %{options} = input-ranges=-1|2 quantize-signed activation-number-of-bits=16
// RUN: %{prepare} | FileCheck %s --check-prefix=INT16
// INT16: tfl.quantize"(%arg0) {{.*}}<i16:f32, 6.1036087586785687E-5>
// INT16: tfl.quantize{{.*}}<i8<-127:127>:f32:0,
// INT16: tfl.quantize{{.*}}<i16:f32, 3.0517578125E-5>

// REDEFINE: %{options} = input-ranges=-1|2 quantize-allowlist=other
// RUN: %{prepare} | FileCheck %s --implicit-check-not=tfl.quantize
// CHECK: @main

// REDEFINE: %{options} = quantize-signed
// RUN: %{prepare} | FileCheck %s --check-prefix=ASKS
// ASKS: warning: input 0 has no range

// REDEFINE: %{options} = input-ranges=2|1
// RUN: not %{prepare} | FileCheck %s --check-prefix=BAD
// BAD: error: input-ranges: '2|1' is not a range

!f = tensor<1x2xf32>
func.func @main(%x: !f) -> !f {
  %w = arith.constant dense<[[1.0, 0.5], [-2.0, 3.0]]> : tensor<2x2xf32>
  %0 = "tfl.fully_connected"(%x, %w) : (!f, tensor<2x2xf32>) -> !f
  %1 = "tfl.tanh"(%0) : (!f) -> !f
  return %1 : !f
}
