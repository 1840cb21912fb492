// passes: expand-batch-norm
// A GPU gives the inverse deviation where a CPU gives the variance.
func.func @main(%x: tensor<2x5x5x4xf32>, %scale: tensor<4xf32>, %offset: tensor<4xf32>, %mean: tensor<4xf32>, %variance: tensor<4xf32>) -> (tensor<2x5x5x4xf32>) {
  %g:5 = "tf.FusedBatchNormGrad"(%x, %x, %scale, %mean, %variance) {device = "/gpu:0"} : (tensor<2x5x5x4xf32>, tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<2x5x5x4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>, tensor<*xf32>)
  return %g#0 : tensor<2x5x5x4xf32>
}
// ----- unchanged
