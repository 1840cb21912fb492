// passes: remove-dead-values
// An effect in the body needs the variable whose result is unused.
func.func @main(%x: tensor<4xf32>, %n: tensor<i32>) -> (tensor<i32>) {
  %r:2 = "tf.WhileRegion"(%n, %x) ({
  ^bb0(%i: tensor<i32>, %v: tensor<4xf32>):
    %go = "tf.Less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tf.Yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%j: tensor<i32>, %w: tensor<4xf32>):
    %next = "tf.AddV2"(%j, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %neg = "tf.Neg"(%w) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.OutfeedEnqueue"(%w) : (tensor<4xf32>) -> ()
    "tf.Yield"(%next, %neg) : (tensor<i32>, tensor<4xf32>) -> ()
  }) {is_stateless = false} : (tensor<i32>, tensor<4xf32>) -> (tensor<i32>, tensor<4xf32>)
  return %n : tensor<i32>
}
// ----- unchanged
