// passes: extract-shapes
// The host sees the padded shape, and the device the true one.
func.func @f(%x0: tensor<?xf32>, %x1: tensor<?xf32>) {
  tf_device.replicate([%x0, %x1] as %x: tensor<?xf32>) {n = 2 : i32} {
    "tf_device.cluster"() ({
      %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
      tf_device.return
    }) {padding_map = ["\08\00\10\00\18\01"]} : () -> ()
    tf_device.return
  }
  return
}
// ----- unchanged
