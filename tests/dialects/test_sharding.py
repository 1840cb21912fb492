import pytest

from partitioner.dialects.protos import message_class
from partitioner.dialects.sharding import Kind, Sharding, decode, equivalent, on_core

TEXTS = {
    "{replicated}": Sharding(Kind.REPLICATED),
    "{manual}": Sharding(Kind.MANUAL),
    "{maximal device=3}": Sharding(Kind.MAXIMAL, devices=(3,)),
    '{devices=[2,1]1,0 metadata={op_name="a}"}}': Sharding(Kind.TILED, (2, 1), (1, 0)),
    "{devices=[3,2]<=[2,3]T(1,0)}": Sharding(Kind.TILED, (3, 2), (0, 3, 1, 4, 2, 5)),
    "{devices=[2,2]<=[4] last_tile_dim_replicate}": Sharding(
        Kind.TILED, (2, 2), (0, 1, 2, 3), (Kind.REPLICATED,)
    ),
    "{devices=[1,2]0,1 last_tile_dims={manual}}": Sharding(
        Kind.TILED, (1, 2), (0, 1), (Kind.MANUAL,)
    ),
    "{{replicated}, {maximal device=0}}": Sharding(
        Kind.TUPLE, elements=(Sharding(Kind.REPLICATED), Sharding(Kind.MAXIMAL, devices=(0,)))
    ),
}


@pytest.mark.parametrize("text", TEXTS)
def test_text_and_binary_agree(text):
    assert decode(text) == TEXTS[text]
    assert decode(TEXTS[text].message().SerializeToString()) == TEXTS[text]


def test_one_core_has_the_bytes_that_xla_writes():
    assert on_core(1) == "\x08\x01\x1a\x01\x01\x22\x01\x01"


def test_binary_iota_equals_its_list():
    message = message_class("xla.OpSharding")(
        type=3, tile_assignment_dimensions=[2, 1], iota_reshape_dims=[2], iota_transpose_perm=[0]
    )
    assert equivalent(message.SerializeToString(), "{devices=[2,1]0,1}")
    assert not equivalent(message.SerializeToString(), "{devices=[2,1]1,0}")


@pytest.mark.parametrize(
    "text", ["\x01\x02\x03", b"\xff", "{devices=[2]<=[2]T(1)}", "{devices=[2]<=[99999999999]}", "{"]
)
def test_what_is_no_sharding(text):
    assert decode(text) is None
