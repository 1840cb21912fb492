// passes: expand-batch-norm
// Inference is one multiplication and one addition.
func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> (tensor<2x5x5x4xf32>) {
  %bn:6 = "tf.FusedBatchNormV3"(%x, %scale, %offset, %mean, %variance) {epsilon = 0.001 : f32, is_training = false} : (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>)
  return %bn#0 : tensor<2x5x5x4xf32>
}
// ----- expected
module {
  func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> tensor<2x5x5x4xf32> {
    %bn_Const = "tf.Const"() <{value = dense<0.001> : tensor<f32>}> : () -> tensor<f32>
    %bn_AddV2 = "tf.AddV2"(%variance, %bn_Const) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
    %bn_Rsqrt = "tf.Rsqrt"(%bn_AddV2) : (tensor<4xf32>) -> tensor<4xf32>
    %bn_Mul = "tf.Mul"(%scale, %bn_Rsqrt) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %bn_Mul_9 = "tf.Mul"(%x, %bn_Mul) : (tensor<2x5x5x4xf32>, tensor<4xf32>) -> tensor<2x5x5x4xf32>
    %bn_Mul_10 = "tf.Mul"(%mean, %bn_Mul) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %bn_Sub = "tf.Sub"(%offset, %bn_Mul_10) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %bn = "tf.AddV2"(%bn_Mul_9, %bn_Sub) : (tensor<2x5x5x4xf32>, tensor<4xf32>) -> tensor<2x5x5x4xf32>
    return %bn : tensor<2x5x5x4xf32>
  }
}
