// passes: tf-decompose-reduce-dataset
// The host iterates, and only the call is compiled.
func.func @main(%data: tensor<!tf_type.variant>, %first: tensor<f32>) -> tensor<f32> {
  %all = "tf.ReduceDataset"(%data, %first) {_xla_compile_device_type = "TPU", Targuments = [], Tstate = [f32], f = @step, output_shapes = [#tf_type.shape<>], output_types = [f32]} : (tensor<!tf_type.variant>, tensor<f32>) -> tensor<f32>
  return %all : tensor<f32>
}
func.func private @step(%state: tensor<f32>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tf.AddV2"(%state, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
// ----- expected
module {
  func.func @main(%data: tensor<!tf_type.variant>, %first: tensor<f32>) -> tensor<f32> {
    %all_AnonymousIteratorV3 = "tf.AnonymousIteratorV3"() <{output_shapes = [#tf_type.shape<>], output_types = [f32]}> : () -> tensor<!tf_type.resource>
    "tf.MakeIterator"(%data, %all_AnonymousIteratorV3) : (tensor<!tf_type.variant>, tensor<!tf_type.resource>) -> ()
    %all_Const = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
    %all_WhileRegion:2 = "tf.WhileRegion"(%all_Const, %first) <{is_stateless = false, parallel_iterations = 10 : i64}> ({
    ^bb0(%arg0: tensor<i1>, %arg1: tensor<f32>):
      "tf.Yield"(%arg0) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg0_7: tensor<i1>, %arg1_8: tensor<f32>):
      %all_IteratorGetNextAsOptional = "tf.IteratorGetNextAsOptional"(%all_AnonymousIteratorV3) <{output_shapes = [#tf_type.shape<>], output_types = [f32]}> : (tensor<!tf_type.resource>) -> tensor<!tf_type.variant>
      %all_OptionalHasValue = "tf.OptionalHasValue"(%all_IteratorGetNextAsOptional) : (tensor<!tf_type.variant>) -> tensor<i1>
      %all_IfRegion = "tf.IfRegion"(%all_OptionalHasValue) <{is_stateless = false}> ({
        %all_OptionalGetValue = "tf.OptionalGetValue"(%all_IteratorGetNextAsOptional) : (tensor<!tf_type.variant>) -> tensor<f32>
        %all_call = "func.call"(%arg1_8, %all_OptionalGetValue) <{callee = @step}> {_xla_compile_device_type = "TPU"} : (tensor<f32>, tensor<f32>) -> tensor<f32>
        "tf.Yield"(%all_call) : (tensor<f32>) -> ()
      }, {
        "tf.Yield"(%arg1_8) : (tensor<f32>) -> ()
      }) {_lower_using_switch_merge = true} : (tensor<i1>) -> tensor<f32>
      "tf.Yield"(%all_OptionalHasValue, %all_IfRegion) : (tensor<i1>, tensor<f32>) -> ()
    }) {_lower_using_switch_merge = true} : (tensor<i1>, tensor<f32>) -> (tensor<i1>, tensor<f32>)
    return %all_WhileRegion#1 : tensor<f32>
  }
  func.func private @step(%state: tensor<f32>, %x: tensor<f32>) -> tensor<f32> {
    %y = "tf.AddV2"(%state, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    return %y : tensor<f32>
  }
}
