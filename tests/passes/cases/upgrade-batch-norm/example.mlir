// passes: upgrade-batch-norm
// V3 has one more output.
func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>) {
  %bn:5 = "tf.FusedBatchNorm"(%x, %scale, %offset, %mean, %variance) {is_training = true} : (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
  return %bn#0, %bn#1 : tensor<2x5x5x4xf32>, tensor<4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>) {
    %bn:6 = "tf.FusedBatchNormV3"(%x, %scale, %offset, %mean, %variance) <{is_training = true}> : (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>)
    return %bn#0, %bn#1 : tensor<2x5x5x4xf32>, tensor<4xf32>
  }
}
