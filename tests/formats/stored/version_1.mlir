module @stored attributes {tf.versions = {producer = 27 : i32}} {
  "tf.Global"() {sym_name = "g"} : () -> ()
  func.func public @main(%x: tensor<?x4xf32> {tf.device = "/CPU:0"} loc("model.py":2:9), %go: tensor<i1>, %w: tensor<!tf_type.resource<tensor<4xf32>>>) -> (tensor<?x4xf32> {tf.name = "y"}) attributes {tf.note = "entry"} {
    %3 = tf_executor.graph {
      %switch:2, %ctl_switch = "tf_executor.Switch"(%x, %go) : (tensor<?x4xf32>, tensor<i1>) -> (tensor<?x4xf32>, tensor<?x4xf32>, !tf_executor.control)
      %ready = tf_executor.island wraps "tf.NoOp"() : () -> () loc("init")
      %layer_relu, %ctl_layer_relu = tf_executor.island(%ready) wraps "tf.Relu"(%switch#1) : (tensor<?x4xf32>) -> tensor<?x4xf32> loc(fused["Relu:", "layer/relu@main"])
      %read, %ctl_read = tf_executor.island {
        %value = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
        tf_executor.yield %value : tensor<4xf32>
      }
      %sizes, %ctl_sizes = tf_executor.island wraps "tf.Const"() <{value = dense<[3, 4]> : tensor<2xi32>}> : () -> tensor<2xi32>
      %forms = tf_executor.island wraps "tf.Forms"() <{own = 1 : i64}> {array = array<i64: 1, 2>, big = 9223372036854775807 : i64, bool = true, bytes = "\FF\00", dict = {a = 1 : i64}, double = 0.1 : f64, float = -0.0 : f32, function = #tf_type.func<@step, {T = f32}>, int = -3 : i64, list = [1, "a", [0.5 : f32]], low = 0xFC00 : f16, matrix = dense<[[1.5, 0x7F800000]]> : tensor<1x2xf32>, nan = 0x7FC00000 : f32, shape = #tf_type.shape<2x?>, splat = dense<true> : tensor<3xi1>, string = "\C3\A9\0A", symbol = @step, type = bf16, unit, unranked = #tf_type.shape<*>, weights = dense_resource<blob> : tensor<1xi32>, words = dense<["a", "b"]> : tensor<2x!tf_type.string>} : () -> ()
      tf_executor.fetch %layer_relu, %ctl_read : tensor<?x4xf32>, !tf_executor.control
    }
    return %3 : tensor<?x4xf32>
  } loc("model.py":2:1)
  func.func private @step(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
    %each:2 = tf_device.replicate([%a, %b] as %mine: tensor<f32>, %a as %shared: tensor<f32>) {n = 2 : i32} {
      %sum = "tf.AddV2"(%mine, %shared) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      tf_device.return %sum : tensor<f32>
    }
    "tf.Holder"() ({
      "tf.End"(%each#0) : (tensor<f32>) -> ()
    }) : () -> ()
    return %each#1 : tensor<f32>
  }
  func.func private @elsewhere(tensor<*xf32>) -> i32
  module @inner {
    func.func @main() {
      return
    }
  }
} loc("model.py":1:1)
{-# dialect_resources: {builtin: {blob: "0x0400000001000000"}} #-}
