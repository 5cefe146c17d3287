func.func @main(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = arith.constant dense<[[1.0, 0.37], [-2.1, 3.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<[0.1, 0.2]> : tensor<2xf32>
  %y = "tfl.fully_connected"(%x, %w, %b)
      : (tensor<1x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
