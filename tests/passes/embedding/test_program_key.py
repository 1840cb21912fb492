"""Host ops between two programs, whose results reach the later one in different ways."""

import random

import pytest

from tests.support import run

KEY = "tensor<3x!tf_type.string>"
IDS = "tensor<4xi32>"


def compile_op(name):
    return (
        f'%{name}:2 = "tf._TPUCompileMlir"() {{metadata = "{name}", mlir_module = ""}}'
        f" : () -> (tensor<!tf_type.string>, {KEY})"
    )


def passed_on(way, old, new):
    negate = f'%{new}_in = "tf.Neg"(%{old}) : ({IDS}) -> {IDS}'
    if way == "op":
        return negate.replace("_in", "")
    if way == "launch":
        body = f"{negate}\ntf_device.return %{new}_in : {IDS}"
        return f'%{new} = "tf_device.launch"() ({{{body}}}) {{device = "CPU:0"}} : () -> {IDS}'
    arms = [f'{negate}\n"tf.Yield"(%{new}_in) : ({IDS}) -> ()', f'"tf.Yield"(%x) : ({IDS}) -> ()']
    return (
        f'%{new} = "tf.IfRegion"(%p) ({{{arms[0]}}}, {{{arms[1]}}}) {{is_stateless = true}}'
        f" : (tensor<i1>) -> {IDS}"
    )


@pytest.mark.parametrize("seed", range(20))
def test_an_op_gets_the_key_of_the_program_that_its_results_reach(seed):
    ways = random.Random(seed).choices(["op", "launch", "branch"], k=seed % 5)
    chain = "\n".join(passed_on(way, f"v{at}", f"v{at + 1}") for at, way in enumerate(ways))
    source = f"""
    func.func @main(%blank: {KEY}, %x: {IDS}, %p: tensor<i1>) {{
      {compile_op("first")}
      %v0 = "tf.SplitBatch"(%blank) {{mini_batch_splits = ""}} : ({KEY}) -> {IDS}
      {chain}
      {compile_op("second")}
      tf_device.replicate([%v{len(ways)}, %x] as %ids: {IDS}) {{n = 2 : i32}} {{
        "tf.TPUExecute"(%ids, %second#1) : ({IDS}, {KEY}) -> ()
        tf_device.return
      }}
      return
    }}"""
    module, _ = run(source, "tf-embedding-program-key")
    (split,) = module.body.find("tf.SplitBatch")
    compiled = split.operands[0].op
    assert compiled.attrs["metadata"] == "second"
    assert all(compiled.is_before(compiled.block.ancestor_of(op)) for op in split.result.users)
