// passes: expand-batch-norm
// Inference stays if more than `y` is used.
func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>) {
  %bn:6 = "tf.FusedBatchNormV3"(%x, %scale, %offset, %mean, %variance) {is_training = false} : (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>)
  return %bn#0, %bn#1 : tensor<2x5x5x4xf32>, tensor<4xf32>
}
// ----- unchanged
