// passes: expand-batch-norm
// Training needs a static shape.
func.func @main(%x: tensor<?x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> (tensor<2x5x5x4xf32>) {
  %bn:6 = "tf.FusedBatchNormV3"(%x, %scale, %offset, %mean, %variance) : (tensor<?x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>)
  return %bn#0 : tensor<2x5x5x4xf32>
}
// ----- unchanged
