// passes: make-cluster-constants
// The loop only carries the constant along.
func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<4xf32>) {
  %two = "tf.Const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %r:3 = "tf.While"(%two, %x, %p) {body = @body, cond = @cond, is_stateless = false} : (tensor<1xi32>, tensor<4xf32>, tensor<i1>) -> (tensor<1xi32>, tensor<4xf32>, tensor<i1>)
  return %r#1 : tensor<4xf32>
}
func.func private @cond(%n: tensor<1xi32>, %x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<i1>) {
  return %p : tensor<i1>
}
func.func private @body(%n: tensor<1xi32>, %x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<1xi32>, tensor<4xf32>, tensor<i1>) {
  %y = "tf_device.cluster"() ({
    %t = "tf.Tile"(%x, %n) : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
    "tf_device.return"(%t) : (tensor<?xf32>) -> ()
  }) : () -> tensor<?xf32>
  %m = "tf.Identity"(%n) : (tensor<1xi32>) -> tensor<1xi32>
  return %m, %x, %p : tensor<1xi32>, tensor<4xf32>, tensor<i1>
}
// ----- expected
func.func @main(%x: tensor<4xf32>, %p: tensor<i1>) -> tensor<4xf32> {
  %two = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
  %r:3 = "tf.While"(%two, %x, %p) <{body = @body, cond = @cond, is_stateless = false}> : (tensor<1xi32>, tensor<4xf32>, tensor<i1>) -> (tensor<1xi32>, tensor<4xf32>, tensor<i1>)
  return %r#1 : tensor<4xf32>
}
func.func private @cond(%n: tensor<1xi32>, %x: tensor<4xf32>, %p: tensor<i1>) -> tensor<i1> {
  return %p : tensor<i1>
}
func.func private @body(%n: tensor<1xi32>, %x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<1xi32>, tensor<4xf32>, tensor<i1>) {
  %y = "tf_device.cluster"() ({
    %t_Const = "tf.Const"() <{value = dense<2> : tensor<1xi32>}> : () -> tensor<1xi32>
    %t = "tf.Tile"(%x, %t_Const) : (tensor<4xf32>, tensor<1xi32>) -> tensor<8xf32>
    tf_device.return %t : tensor<8xf32>
  }) : () -> tensor<8xf32>
  %m = "tf.Identity"(%n) : (tensor<1xi32>) -> tensor<1xi32>
  return %m, %x, %p : tensor<1xi32>, tensor<4xf32>, tensor<i1>
}
