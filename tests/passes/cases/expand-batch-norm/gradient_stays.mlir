// passes: expand-batch-norm
// The gradient sees no shape and stays, so the op that fills its reserve spaces stays too.
func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>, %same_x: tensor<*xf32>) -> (tensor<*xf32>) {
  %bn:6 = "tf.FusedBatchNormV3"(%x, %scale, %offset, %mean, %variance) : (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>)
  %g:5 = "tf.FusedBatchNormGradV3"(%bn#0, %same_x, %scale, %bn#3, %bn#4, %bn#5) : (tensor<2x5x5x4xf32>, tensor<*xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>, tensor<*xf32>)
  return %g#0 : tensor<*xf32>
}
// ----- unchanged
