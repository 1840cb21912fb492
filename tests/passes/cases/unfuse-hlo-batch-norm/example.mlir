// passes: unfuse-hlo-batch-norm
// The statistics are combined first, and then broadcast along the features.
func.func @main(%x: tensor<4x2xf32>, %scale: tensor<2xf32>, %offset: tensor<2xf32>, %mean: tensor<2xf32>, %variance: tensor<2xf32>) -> tensor<4x2xf32> {
  %y = "stablehlo.batch_norm_inference"(%x, %scale, %offset, %mean, %variance) <{epsilon = 0.5 : f32, feature_index = 1 : i64}> : (tensor<4x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<4x2xf32>
  return %y : tensor<4x2xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<4x2xf32>, %scale: tensor<2xf32>, %offset: tensor<2xf32>, %mean: tensor<2xf32>, %variance: tensor<2xf32>) -> tensor<4x2xf32> {
    %y_constant = "stablehlo.constant"() <{value = dense<0.5> : tensor<f32>}> : () -> tensor<f32> loc("y")
    %y_broadcast_in_dim = "stablehlo.broadcast_in_dim"(%y_constant) <{broadcast_dimensions = array<i64>}> : (tensor<f32>) -> tensor<2xf32> loc("y")
    %y_add = "stablehlo.add"(%variance, %y_broadcast_in_dim) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc("y")
    %y_rsqrt = "stablehlo.rsqrt"(%y_add) : (tensor<2xf32>) -> tensor<2xf32> loc("y")
    %y_multiply = "stablehlo.multiply"(%scale, %y_rsqrt) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32> loc("y")
    %y_broadcast_in_dim_10 = "stablehlo.broadcast_in_dim"(%mean) <{broadcast_dimensions = array<i64: 1>}> : (tensor<2xf32>) -> tensor<4x2xf32> loc("y")
    %y_subtract = "stablehlo.subtract"(%x, %y_broadcast_in_dim_10) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32> loc("y")
    %y_broadcast_in_dim_12 = "stablehlo.broadcast_in_dim"(%y_multiply) <{broadcast_dimensions = array<i64: 1>}> : (tensor<2xf32>) -> tensor<4x2xf32> loc("y")
    %y_multiply_13 = "stablehlo.multiply"(%y_subtract, %y_broadcast_in_dim_12) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32> loc("y")
    %y_broadcast_in_dim_14 = "stablehlo.broadcast_in_dim"(%offset) <{broadcast_dimensions = array<i64: 1>}> : (tensor<2xf32>) -> tensor<4x2xf32> loc("y")
    %y = "stablehlo.add"(%y_multiply_13, %y_broadcast_in_dim_14) : (tensor<4x2xf32>, tensor<4x2xf32>) -> tensor<4x2xf32>
    return %y : tensor<4x2xf32>
  }
}
