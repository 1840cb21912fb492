// passes: tf-decompose-reduce-dataset
// The op belongs to a replicated cluster, which its loop must not leave.
func.func @main(%data: tensor<!tf_type.variant>, %first: tensor<f32>) -> tensor<f32> {
  %all = "tf.ReduceDataset"(%data, %first) {_replication_info = "step", _xla_compile_device_type = "TPU", Targuments = [], Tstate = [f32], f = @step, output_shapes = [#tf_type.shape<>], output_types = [f32]} : (tensor<!tf_type.variant>, tensor<f32>) -> tensor<f32>
  return %all : tensor<f32>
}
func.func private @step(%state: tensor<f32>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.AddV2"(%state, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- unchanged
