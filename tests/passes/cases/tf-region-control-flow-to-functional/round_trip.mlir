// passes: tf-functional-control-flow-to-regions{allow-passthrough-args},tf-region-control-flow-to-functional
func.func private @f(tensor<*xf32>) -> tensor<*xf32>
func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.If"(%n, %x) {then_branch = @f, else_branch = @f, is_stateless = true} : (tensor<i32>, tensor<f32>) -> tensor<f32>
  %data = "tf.GeneratorDataset"(%x) {init_func = @f, next_func = @f, finalize_func = @f, device = "/task:1/CPU:0", operandSegmentSizes = array<i32: 1, 0, 0>, output_shapes = [#tf_type.shape<>], output_types = [f32]} : (tensor<f32>) -> tensor<!tf_type.variant>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func private @f(tensor<*xf32>) -> tensor<*xf32>
  func.func @main(%n: tensor<i32>, %x: tensor<f32>) -> tensor<f32> {
    %y = "tf.If"(%n, %x) <{else_branch = @f, is_stateless = true, then_branch = @f}> {_else_func_name = "f", _then_func_name = "f", _xla_propagate_compile_time_consts = true} : (tensor<i32>, tensor<f32>) -> tensor<f32>
    %data = "tf.GeneratorDataset"(%x) <{finalize_func = @f, init_func = @f, metadata = "", next_func = @f, operandSegmentSizes = array<i32: 1, 0, 0>, output_shapes = [#tf_type.shape<>], output_types = [f32]}> {device = "/task:1/CPU:0"} : (tensor<f32>) -> tensor<!tf_type.variant>
    return %y : tensor<f32>
  }
}
