// passes: tf-extract-outside-compilation
// A host value of unknown shape is used only inside a branch. All three host ops must leave.
func.func @main(%x: tensor<f32>, %p: tensor<i1>) {
  "tf_device.cluster"() ({
    %a = "tf.MyLoad"(%x) {_xla_outside_compilation = "0"} : (tensor<f32>) -> tensor<?xf32>
    "tf.IfRegion"(%p) ({
      "tf.MyLog"(%a) {_xla_outside_compilation = "0"} : (tensor<?xf32>) -> ()
      "tf.Yield"() : () -> ()
    }, {
      "tf.Yield"() : () -> ()
    }) {is_stateless = false} : (tensor<i1>) -> ()
    "tf.MyLog"(%a) {_xla_outside_compilation = "0"} : (tensor<?xf32>) -> ()
    tf_device.return
  }) : () -> ()
  return
}
// ----- expected
module {
  func.func @main(%x: tensor<f32>, %p: tensor<i1>) {
    "tf_device.parallel_execute"() ({
      "tf_device.launch"() <{device = "/device:CPU:0"}> ({
        %a = "tf.MyLoad"(%x) : (tensor<f32>) -> tensor<?xf32>
        "tf.IfRegion"(%p) <{is_stateless = false}> ({
          "tf.MyLog"(%a) : (tensor<?xf32>) -> ()
          "tf.Yield"() : () -> ()
        }, {
          "tf.Yield"() : () -> ()
        }) : (tensor<i1>) -> ()
        "tf.MyLog"(%a) : (tensor<?xf32>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }, {
      "tf_device.cluster"() ({
        "tf.IfRegion"(%p) <{is_stateless = false}> ({
          "tf.Yield"() : () -> ()
        }, {
          "tf.Yield"() : () -> ()
        }) : (tensor<i1>) -> ()
        tf_device.return
      }) : () -> ()
      tf_device.return
    }) : () -> ()
    return
  }
}
