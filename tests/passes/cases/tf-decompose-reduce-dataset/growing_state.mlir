// passes: tf-decompose-reduce-dataset
// The state has another size after each element.
func.func @main(%data: tensor<!tf_type.variant>, %first: tensor<0xf32>) -> tensor<?xf32> {
  %all = "tf.ReduceDataset"(%data, %first) {_xla_compile_device_type = "TPU", Targuments = [], Tstate = [f32], f = @step, output_shapes = [#tf_type.shape<?>], output_types = [f32]} : (tensor<!tf_type.variant>, tensor<0xf32>) -> tensor<?xf32>
  return %all : tensor<?xf32>
}
func.func private @step(%state: tensor<?xf32>, %x: tensor<?xf32>) -> tensor<?xf32> {
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %y = "tf.ConcatV2"(%state, %x, %axis) : (tensor<?xf32>, tensor<?xf32>, tensor<i32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// ----- expected
module {
  func.func @main(%data: tensor<!tf_type.variant>, %first: tensor<0xf32>) -> tensor<?xf32> {
    %all_AnonymousIteratorV3 = "tf.AnonymousIteratorV3"() <{output_shapes = [#tf_type.shape<?>], output_types = [f32]}> : () -> tensor<!tf_type.resource>
    "tf.MakeIterator"(%data, %all_AnonymousIteratorV3) : (tensor<!tf_type.variant>, tensor<!tf_type.resource>) -> ()
    %all_Const = "tf.Const"() <{value = dense<true> : tensor<i1>}> : () -> tensor<i1>
    %all_WhileRegion:2 = "tf.WhileRegion"(%all_Const, %first) <{is_stateless = false, parallel_iterations = 10 : i64, shape_invariant}> ({
    ^bb0(%arg0: tensor<i1>, %arg1: tensor<?xf32>):
      "tf.Yield"(%arg0) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg0_7: tensor<i1>, %arg1_8: tensor<?xf32>):
      %all_IteratorGetNextAsOptional = "tf.IteratorGetNextAsOptional"(%all_AnonymousIteratorV3) <{output_shapes = [#tf_type.shape<?>], output_types = [f32]}> : (tensor<!tf_type.resource>) -> tensor<!tf_type.variant>
      %all_OptionalHasValue = "tf.OptionalHasValue"(%all_IteratorGetNextAsOptional) : (tensor<!tf_type.variant>) -> tensor<i1>
      %all_IfRegion = "tf.IfRegion"(%all_OptionalHasValue) <{is_stateless = false}> ({
        %all_OptionalGetValue = "tf.OptionalGetValue"(%all_IteratorGetNextAsOptional) : (tensor<!tf_type.variant>) -> tensor<?xf32>
        %all_call = "func.call"(%arg1_8, %all_OptionalGetValue) <{callee = @step}> {_xla_compile_device_type = "TPU"} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
        "tf.Yield"(%all_call) : (tensor<?xf32>) -> ()
      }, {
        "tf.Yield"(%arg1_8) : (tensor<?xf32>) -> ()
      }) {_lower_using_switch_merge = true} : (tensor<i1>) -> tensor<?xf32>
      "tf.Yield"(%all_OptionalHasValue, %all_IfRegion) : (tensor<i1>, tensor<?xf32>) -> ()
    }) {_lower_using_switch_merge = true} : (tensor<i1>, tensor<0xf32>) -> (tensor<i1>, tensor<?xf32>)
    return %all_WhileRegion#1 : tensor<?xf32>
  }
  func.func private @step(%state: tensor<?xf32>, %x: tensor<?xf32>) -> tensor<?xf32> {
    %axis = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %y = "tf.ConcatV2"(%state, %x, %axis) : (tensor<?xf32>, tensor<?xf32>, tensor<i32>) -> tensor<?xf32>
    return %y : tensor<?xf32>
  }
}
