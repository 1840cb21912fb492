// passes: tf-extract-outside-compilation
// Three rows do not divide between two cores.
func.func @main(%x: tensor<3x4xf32>) {
  "tf_device.cluster"() ({
    %a = "tf.XlaSharding"(%x) {_XlaSharding = "{devices=[2,1]0,1}"} : (tensor<3x4xf32>) -> tensor<3x4xf32>
    %b = "tf.Tanh"(%a) {_xla_outside_compilation = "0", _xla_map_outside_compilation = "0"} : (tensor<3x4xf32>) -> tensor<3x4xf32>
    tf_device.return
  }) {num_cores_per_replica = 2} : () -> ()
  return
}
// ----- rejected: cannot-map
