// passes: fold-and-merge
// The notes that a ToBool took from its If place it nowhere, but a device does.
func.func @main(%p: tensor<i1>) -> (tensor<i1>, tensor<i1>) {
  %a = "tf.ToBool"(%p) {_read_only_resource_inputs = [], _xla_propagate_compile_time_consts = true} : (tensor<i1>) -> tensor<i1>
  %b = "tf.ToBool"(%p) {device = "/device:CPU:1"} : (tensor<i1>) -> tensor<i1>
  return %a, %b : tensor<i1>, tensor<i1>
}
// ----- expected
func.func @main(%p: tensor<i1>) -> (tensor<i1>, tensor<i1>) {
  %b = "tf.ToBool"(%p) {device = "/device:CPU:1"} : (tensor<i1>) -> tensor<i1>
  return %p, %b : tensor<i1>, tensor<i1>
}
