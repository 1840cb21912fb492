// passes: place-host-ops
// A TPU adds complex numbers only in single precision.
func.func @main(%x: tensor<complex<f64>>) -> tensor<complex<f64>> {
  %out = "tf_device.cluster"() ({
    %y = "tf.AddV2"(%x, %x) : (tensor<complex<f64>>, tensor<complex<f64>>) -> tensor<complex<f64>>
    tf_device.return %y : tensor<complex<f64>>
  }) : () -> tensor<complex<f64>>
  return %out : tensor<complex<f64>>
}
// ----- rejected: no-kernel
