// passes: place-host-ops
// The compiler evaluates integer arithmetic on constants.
func.func @main(%x: tensor<f32>) {
  "tf_device.cluster"() ({
    %n = "tf.Const"() {value = dense<[1, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
    %u:3 = "tf.UniqueWithCounts"(%n) : (tensor<2xi32>) -> (tensor<?xi32>, tensor<2xi32>, tensor<?xi32>)
    tf_device.return
  }) : () -> ()
  return
}
// ----- unchanged
