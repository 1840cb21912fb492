import itertools
import random

import pytest

from partitioner.diagnostics import GraphError
from partitioner.ir import DETACHED, Block, Builder, Operation, attrs_of
from partitioner.ir.literals import dense, integers_of
from partitioner.ir.rewrite import captured_values, clone, replace_values
from partitioner.ir.topological import sort_graph
from partitioner.ir.types import F32, I32, common_type, tensor_type


def make(name, *inputs):
    return Operation("tf.X", [each.result for each in inputs], [F32], name=name)


def block_of(*ops):
    block = Block()
    block.extend(ops)
    return block


def test_use_lists_follow_operands():
    a, b = make("a"), make("b")
    user = make("user", a, a)
    user.set_operand(0, b.result)
    assert list(a.result.users) == list(b.result.users) == [user]
    a.result.replace_with(b.result)
    assert not a.is_used and user.operands == [b.result, b.result]
    user.erase()
    assert not b.is_used


def test_values_are_replaced_all_at_once():
    a, b = make("a"), make("b")
    user = make("user", a, b)
    replace_values({a.result: b.result, b.result: a.result})
    assert user.operands == [b.result, a.result]


def test_erasing_frees_what_regions_use():
    outer, holder = make("outer"), make("holder")
    holder.add_region(block_of(make("inner", outer)))
    block = block_of(outer, holder)
    assert captured_values(holder.body) == [outer.result]
    holder.erase()
    assert (holder.block, block.ops, outer.is_used) == (DETACHED, [outer], False)


def test_order_holds_after_many_insertions_at_one_spot():
    ops = [make("first"), make("last")]
    block = block_of(*ops)
    for _ in range(2000):
        ops.insert(1, make(""))
        block.insert(ops[1], ops[2])
    assert block.ops == ops
    assert all(a.is_before(b) and not b.is_before(a) for a, b in itertools.pairwise(ops))


def test_random_moves_agree_with_a_list():
    rng = random.Random(0)
    ops = [make(str(index)) for index in range(12)]
    block = block_of(*ops)
    for _ in range(2000):
        op, anchor = rng.sample(ops, 2)
        is_after = rng.random() < 0.5
        (op.move_after if is_after else op.move_before)(anchor)
        ops.remove(op)
        ops.insert(ops.index(anchor) + is_after, op)
        assert block.ops == ops and block.last is ops[-1]
        assert all(a.is_before(b) and b.prev is a for a, b in itertools.pairwise(ops))


def test_clone_is_deep_and_keeps_outer_values():
    outer, holder = make("outer"), make("holder")
    first = make("first", outer)
    second = make("second", first)
    second.controls = [first]
    holder.add_region(block_of(first, second))
    new_first, new_second = clone(holder, {}).body.ops
    assert new_first.operands == [outer.result]
    assert (new_second.operands, new_second.controls) == ([new_first.result], [new_first])
    assert list(first.result.users) == [second]


def test_attributes_are_interned_and_immutable():
    assert attrs_of({"a": 1, "b": (2,)}) is attrs_of({"b": (2,), "a": 1})
    alike = [True, 1, 1.0, 0.0, -0.0, (1,), (True,), "a", b"a"]
    assert len({attrs_of({"a": each}) for each in alike}) == len(alike)
    with pytest.raises(TypeError):
        attrs_of({})["a"] = 1


def test_types_are_interned():
    pair = [tensor_type(F32, [2, 3]), tensor_type(F32, [2, 4])]
    assert common_type(pair) is tensor_type(F32, (2, -1))
    assert common_type(pair).text == "tensor<2x?xf32>"


def test_builder_keeps_order_and_origin():
    source, last = make("layer"), make("last")
    block = block_of(source, last)
    builder = Builder.after(source)
    sizes = builder.constant([3, 4], tensor_type(I32, [2]))
    builder.create("tf.Fill", [sizes, source.result], [F32])
    assert [op.name for op in block.ops] == ["layer", "layer/Const", "layer/Fill", "last"]
    assert sizes.op.origin == "layer"
    assert integers_of(sizes.op.attrs["value"]) == [3, 4]
    assert integers_of(dense(7, tensor_type(I32, [3]))) == [7, 7, 7]


def test_sorting_a_deep_chain_and_finding_its_cycle():
    chain = [make("0")]
    for index in range(1, 100_000):
        chain.append(make(str(index), chain[-1]))
    block = block_of(*reversed(chain))
    sort_graph(block)
    assert block.ops == chain
    chain[0].controls = [chain[-1]]
    with pytest.raises(GraphError, match=r"`0` -data-> `1` .* more .* `99999` -control-> `0`"):
        sort_graph(block)


@pytest.mark.parametrize("seed", range(5))
def test_few_and_many_users_are_an_ordered_set(seed):
    rng, source = random.Random(seed), make("source")
    ops, expected = [make(f"user{i}") for i in range(4 + 6 * seed)], {}
    for _ in range(200):
        op, uses = rng.choice(ops), rng.randrange(3)
        op.set_operands([source.result] * uses)
        expected.pop(op, None)
        expected.update({op: None} if uses else {})
        assert list(source.result.users) == list(expected)
