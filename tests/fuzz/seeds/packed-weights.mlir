func.func @main(%x: tensor<1x4xf32>) -> tensor<1x2xf32> {
  %scales = "tfl.pseudo_const"() <{value = dense<[[0.5, 2.0], [1.0, 4.0]]> : tensor<2x2xf16>}>
    {tfl.pinned, tfl.tensors = [#tfl.tensor<0, "scales">]} : () -> tensor<2x2xf16>
  %blocks = "tfl.pseudo_const"() <{value = dense<[[1, 2, 3, 4], [-1, -2, -3, -4]]> : tensor<2x4xi4>}>
    {tfl.tensors = [#tfl.tensor<1, "blocks", {quantization = {details_type = "BlockwiseQuantization",
      details = {block_size = 2 : i32, scales = 0 : i32, zero_points = -1 : i32}}}>]}
    : () -> tensor<2x4xi4>
  %y = "tfl.fully_connected"(%x, %blocks) : (tensor<1x4xf32>, tensor<2x4xi4>) -> tensor<1x2xf32>
  %sparse = "tfl.pseudo_const"() <{value = dense_resource<diagonal> : tensor<2x2xf32>}>
    {tfl.tensors = [#tfl.tensor<2, "sparse", {sparsity = {traversal_order = array<i32: 0, 1>,
      dim_metadata = [{format = "DENSE", dense_size = 2 : i32}, {format = "SPARSE_CSR",
        array_segments_type = "Int32Vector", array_segments = {values = array<i32: 0, 1, 2>},
        array_indices_type = "Int32Vector", array_indices = {values = array<i32: 0, 1>}}]}}>]}
    : () -> tensor<2x2xf32>
  %dense = "tfl.densify"(%sparse) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %z = "tfl.fully_connected"(%y, %dense) : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  return %z : tensor<1x2xf32>
}

{-# dialect_resources: { builtin: { diagonal: "0x040000000000803F00000040" } } #-}
