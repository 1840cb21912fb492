// passes: expand-gradients
// Without a rank the axes are not known.
func.func @main(%dy: tensor<*xf32>) -> (tensor<*xf32>) {
  %db = "tf.BiasAddGrad"(%dy) : (tensor<*xf32>) -> tensor<*xf32>
  return %db : tensor<*xf32>
}
// ----- unchanged
