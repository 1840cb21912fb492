!t = tensor<*xf32>
#settings = {tf.level = 1 : i32}
module attributes {tf.settings = #settings} {
  func.func @loop(%x: !t, %go: tensor<i1>, %i: tensor<i32>, %c: !tf_executor.control) -> !t {
    %out = tf_executor.graph {
      %enter:2 = tf_executor.Enter %x, %c frame "a/b" parallel_iterations 4 constant : !t
      %back:3 = tf_executor.NextIteration.Source : !t
      %merge:3 = tf_executor.Merge %enter#0, %back#0 : !t {N = 2}
      %cond:2 = tf_executor.LoopCond %go : (tensor<i1>) -> (tensor<i1>, !tf_executor.control)
      %switch:3 = tf_executor.Switch %merge#0, %cond#0 : !t
      %many:3 = tf_executor._SwitchN %x, %i of 2 (%cond#1) : !t
      %a, %ctl_a = tf_executor.island(%many#2) wraps "tf.Neg"(%switch#1) : (!t) -> !t loc(#a)
      %b, %ctl_b = tf_executor.island(%ctl_a) wraps "tf.Neg"(%switch#0) : (!t) -> !t loc(#b)
      tf_executor.NextIteration.Sink [%back#1] %a, %ctl_b : !t
      %done = tf_executor.ControlTrigger %ctl_a
      %empty = tf_executor.island(%done) {}
      %exit:2 = tf_executor.Exit %b : !t
      tf_executor.fetch %exit#0, %empty : !t, !tf_executor.control
    }
    return %out : !t
  }
  func.func private @leaf(!t) -> !t
  func.func @devices(%x: !t) {
    %k = arith.constant dense<[[1, -2], [0x7F, 4]]> : tensor<2x2xi8>
    %z = arith.constant dense<(1.0, -0.0)> : tensor<2xcomplex<f32>>
    %h = "tf.Const"() {value = dense<"0x0000803F"> : tensor<1xf32>} : () -> tensor<1xf32>
    %r:2 = tf_device.replicate(%x as %p: !t, [%x, %x] as %q: !t) {n = 2 : i32, devices = {A = ["a", "b"]}} {
      %l = "tf_device.launch"() <{device = "A"}> ({
        %y = func.call @leaf(%q) : (!t) -> !t
        tf_device.return %y : !t
      }) : () -> !t
      tf_device.return %l : !t
    }
    tf_device.send %r#1 "key" "host" : !t
    %got = tf_device.receive "key" "host" : !t
    %far = tf_device.remote_run "host" @leaf(%got) : (!t) -> !t
    %f = constant @leaf : (!t) -> !t
    %v = call_indirect %f(%far) : (!t) -> !t
    return
  }
}
#line = loc("model.py":3:4)
#a = loc(fused["Neg:", "body/a@loop"])
#b = loc(callsite("body/b"(#line) at #line))
