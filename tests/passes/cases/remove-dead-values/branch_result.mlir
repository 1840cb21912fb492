// passes: remove-dead-values
// Nothing uses the first result.
func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<4xf32>) {
  %r:2 = "tf.IfRegion"(%p) ({
    %a = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    %b = "tf.Cos"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> ()
  }, {
    "tf.Yield"(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> ()
  }) {is_stateless = true} : (tensor<i1>) -> (tensor<4xf32>, tensor<4xf32>)
  return %r#1 : tensor<4xf32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
  %r = "tf.IfRegion"(%p) <{is_stateless = true}> ({
    %b = "tf.Cos"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%b) : (tensor<4xf32>) -> ()
  }, {
    "tf.Yield"(%x) : (tensor<4xf32>) -> ()
  }) : (tensor<i1>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
