// passes: unfuse-hlo-batch-norm
// A broadcast needs the rank.
func.func @main(%x: tensor<*xf32>, %v: tensor<2xf32>) -> tensor<*xf32> {
  %y = "mhlo.batch_norm_inference"(%x, %v, %v, %v, %v) {epsilon = 0.5 : f32, feature_index = 1 : i64} : (tensor<*xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
// ----- unchanged
