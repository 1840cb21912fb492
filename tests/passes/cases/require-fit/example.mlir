// passes: require-fit
// The result takes 64 GiB. Without the option `topology`, no core's memory is known.
func.func @main(%x: tensor<16x32768x128xf32>) -> tensor<16x32768x32768xf32> {
  %y = "tf_device.cluster"() ({
    %scores = "tf.BatchMatMulV2"(%x, %x) {adj_y = true} : (tensor<16x32768x128xf32>, tensor<16x32768x128xf32>) -> tensor<16x32768x32768xf32>
    tf_device.return %scores : tensor<16x32768x32768xf32>
  }) {_replication_info = "step"} : () -> tensor<16x32768x32768xf32>
  return %y : tensor<16x32768x32768xf32>
}
// ----- unchanged
