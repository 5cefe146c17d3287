func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  "tfl.call_once"() <{init_subgraph_index = @start}> : () -> ()
  %zero = arith.constant dense<0> : tensor<i32>
  %i, %y = "tfl.while"(%zero, %x) <{cond_subgraph_index = @goes_on, body_subgraph_index = @round}>
      : (tensor<i32>, tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>)
  %went = "tfl.greater"(%i, %zero) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %z = "tfl.if"(%went, %y) <{then_subgraph_index = @remember, else_subgraph_index = @negate}>
      : (tensor<i1>, tensor<2xf32>) -> tensor<2xf32>
  return %z : tensor<2xf32>
}

func.func private @start() {
  %handle = "tfl.var_handle"() <{shared_name = "total"}> : () -> tensor<!tf_type.resource>
  %ones = arith.constant dense<1.0> : tensor<2xf32>
  "tfl.assign_variable"(%handle, %ones) : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  return
}

func.func private @goes_on(%i: tensor<i32>, %x: tensor<2xf32>) -> tensor<i1> {
  %end = arith.constant dense<3> : tensor<i32>
  %more = "tfl.less"(%i, %end) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %more : tensor<i1>
}

func.func private @round(%i: tensor<i32>, %x: tensor<2xf32>) -> (tensor<i32>, tensor<2xf32>) {
  %one = arith.constant dense<1> : tensor<i32>
  %next = "tfl.add"(%i, %one) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %y = "tfl.stablehlo_composite"(%x) <{decomposition_subgraph_index = @negate, name = "negate"}>
      : (tensor<2xf32>) -> tensor<2xf32>
  return %next, %y : tensor<i32>, tensor<2xf32>
}

func.func private @remember(%x: tensor<2xf32>) -> tensor<2xf32> {
  %handle = "tfl.var_handle"() <{shared_name = "total"}> : () -> tensor<!tf_type.resource>
  %old = "tfl.read_variable"(%handle) : (tensor<!tf_type.resource>) -> tensor<2xf32>
  %new = "tfl.add"(%old, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  "tfl.assign_variable"(%handle, %new) : (tensor<!tf_type.resource>, tensor<2xf32>) -> ()
  return %new : tensor<2xf32>
}

func.func private @negate(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = "tfl.neg"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
