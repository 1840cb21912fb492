// passes: fold-and-merge
// The inputs of this cluster are padded.
func.func @main(%x: tensor<4xf32>) -> (tensor<1xi32>) {
  %y = "tf_device.cluster"() ({
    %s = "tf.Shape"(%x) : (tensor<4xf32>) -> tensor<1xi32>
    "tf_device.return"(%s) : (tensor<1xi32>) -> ()
  }) {padding_map = ["\10\01"]} : () -> tensor<1xi32>
  return %y : tensor<1xi32>
}
// ----- unchanged
