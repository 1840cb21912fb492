// passes: make-cluster-constants
// Nothing needs the value at compile time.
func.func @main(%x: tensor<1xi32>) -> (tensor<1xi32>) {
  %one = "tf.Const"() {value = dense<1> : tensor<1xi32>} : () -> tensor<1xi32>
  %n = "tf.Neg"(%one) : (tensor<1xi32>) -> tensor<1xi32>
  %y = "tf_device.cluster"() ({
    %t = "tf.AddV2"(%x, %n) : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
    "tf_device.return"(%t) : (tensor<1xi32>) -> ()
  }) : () -> tensor<1xi32>
  return %y : tensor<1xi32>
}
// ----- unchanged
