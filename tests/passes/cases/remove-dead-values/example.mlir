// passes: remove-dead-values
// The loop's second variable only feeds itself.
func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> (tensor<i32>) {
  %r:2 = "tf.WhileRegion"(%n, %x) ({
  ^bb0(%i: tensor<i32>, %v: tensor<4xf32>):
    %go = "tf.Less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tf.Yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%j: tensor<i32>, %w: tensor<4xf32>):
    %next = "tf.AddV2"(%j, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %neg = "tf.Neg"(%w) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%next, %neg) : (tensor<i32>, tensor<4xf32>) -> ()
  }) {is_stateless = false} : (tensor<i32>, tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
  return %r#0 : tensor<i32>
}
// ----- expected
func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> tensor<i32> {
  %r = "tf.WhileRegion"(%n) <{is_stateless = false}> ({
  ^bb0(%i: tensor<i32>):
    %go = "tf.Less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tf.Yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%j: tensor<i32>):
    %next = "tf.AddV2"(%j, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tf.Yield"(%next) : (tensor<i32>) -> ()
  }) : (tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}
