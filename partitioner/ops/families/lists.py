"""Tensor lists, optionals, tensor arrays and stacks."""

from partitioner.ir import Type
from partitioner.ir.types import DYNAMIC, Dims, handle_type, join_shapes, shapes_agree, tensor_type
from partitioner.ops import costs, traits
from partitioner.ops.contents import NO_VALUE, Contents, join_contents, pack, unpack
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import (
    Container,
    Inferred,
    Known,
    ShapeRule,
    Site,
    fixed,
    like,
    merge,
    size_of,
)


def _rows(shape: Dims | None) -> Dims | None:
    return shape[1:] if shape else None


def _stacked(length: int | None, element: Dims | None) -> Dims | None:
    return None if element is None else (DYNAMIC if length is None else length, *element)


def _ragged(shape: Dims | None) -> Dims | None:
    return _stacked(None, _rows(shape))


def _count(size: int | None) -> int | None:
    return None if size is None or size < 0 else size


def _new_list(site: Site, element: Type | None, at: int, contents: Contents) -> Container:
    """A list whose elements must fit the shape that operand `at` spells."""
    if element is None and site.results[0].subtypes:
        element = site.results[0].subtypes[0].element
    element = element or site.attr("element_dtype")
    held = [tensor_type(element, site.as_shape(at))] if isinstance(element, Type) else []
    if site.integers(at) is None:
        # An element that is never written is zeros, in a shape that only the run tells.
        contents = Contents(contents.length)
    return Container(tensor_type(handle_type("variant", held), ()), pack(contents))


def _empty(site: Site) -> Inferred:
    return _new_list(site, None, 0, Contents(0, True))


def _reserve(site: Site) -> Inferred:
    return _new_list(site, None, 0, Contents(_count(site.integer(1)), True))


def _from_tensor(site: Site) -> Inferred:
    shape = site.shape(0)
    contents = Contents(_count(shape[0]) if shape else None, False, _rows(shape))
    return Container(_new_list(site, site.types[0].element, 1, contents).type, pack(contents))


def _scatter(site: Site) -> Inferred:
    return _new_list(site, site.types[0].element, 2, Contents(None, False, _rows(site.shape(0))))


def _split(site: Site) -> Inferred:
    contents = Contents(_count(size_of(site.shape(2))), False, _ragged(site.shape(0)))
    return _new_list(site, site.types[0].element, 1, contents)


def _updated(site: Site, length: int | None, added: Contents) -> Inferred:
    contents = join_contents(unpack(site.known[0]), added)._replace(length=length)
    return Container(tensor_type(site.types[0].element, ()), pack(contents))


def _length(site: Site, change: int = 0) -> int | None:
    length = unpack(site.known[0]).length
    return None if length is None else _count(length + change)


def _push(site: Site) -> Inferred:
    return _updated(site, _length(site, 1), Contents(written=site.shape(1)))


def _set_item(site: Site) -> Inferred:
    length = None if site.attr("resize_if_index_out_of_bounds") else _length(site)
    return _updated(site, length, Contents(written=site.shape(2)))


def _scatter_into(site: Site) -> Inferred:
    return _updated(site, None, Contents(written=_rows(site.shape(1))))


def _resize(site: Site) -> Inferred:
    return _updated(site, _count(site.integer(1)), Contents(is_empty=True))


def _promised(site: Site) -> Dims | None:
    held = site.types[0].subtypes
    return held[0].shape if len(held) == 1 else None


def _element(site: Site, at: int) -> Dims | None:
    """The shape of an element that is read. Operand `at` shapes those that were never written."""
    promised, asked = _promised(site), site.as_shape(at)
    written = unpack(site.known[0]).written
    if written is None or not (shapes_agree(promised, asked) and shapes_agree(promised, written)):
        return promised
    written, blank = merge(promised, written), merge(promised, asked)
    is_partial = blank is None or DYNAMIC in blank
    if is_partial and site.integers(at) is not None:
        return written  # The kernel takes the sizes that it lacks from a written element.
    return join_shapes(blank, written)


def _all_elements(site: Site, at: int) -> Dims | None:
    """Elements that are stacked must have the shape that the op asks for."""
    element, asked = _element(site, at), site.as_shape(at)
    return merge(element, asked) if shapes_agree(element, asked) else None


def _get_item(site: Site) -> Inferred:
    return _element(site, 2)


def _pop(site: Site) -> list[Inferred]:
    return [_updated(site, _length(site, -1), Contents(is_empty=True)), _element(site, 1)]


def _stack(site: Site) -> Inferred:
    length = _count(site.attr("num_elements"))
    return _stacked(_length(site) if length is None else length, _all_elements(site, 1))


def _gather(site: Site) -> Inferred:
    return _stacked(_count(size_of(site.shape(1))), _all_elements(site, 2))


def _concat(site: Site) -> list[Inferred]:
    return [_ragged(_promised(site)), (DYNAMIC,)]


def _list_length(site: Site) -> Inferred:
    return Known((), (_length(site),))


def _element_shape(site: Site) -> Inferred:
    """Its values are not the type's sizes, which may say more than the list was told."""
    promised = _promised(site)
    return None if promised is None else (len(promised),)


define("TensorListElementShape", shape=_element_shape)
define(
    "EmptyTensorList",
    traits.CREATES_LIST,
    shape=_empty,
    tolerates="element_shape",
    cost=costs.copies,
)
define(
    "TensorListReserve",
    traits.CREATES_LIST,
    shape=_reserve,
    tolerates="element_shape",
    cost=costs.copies,
)
define("TensorListFromTensor", shape=_from_tensor, tolerates="element_shape", cost=costs.copies)
define("TensorListScatter TensorListScatterV2", shape=_scatter)
define("TensorListSplit", shape=_split, tolerates="element_shape")
define("TensorListPopBack", shape=_pop, cost=costs.copies)
define("TensorListPushBack", shape=_push, cost=costs.copies)
define("TensorListResize", shape=_resize)
define("TensorListScatterIntoExistingList", shape=_scatter_into)
define("TensorListSetItem", shape=_set_item, cost=costs.copies)
define("TensorListGetItem", shape=_get_item, cost=costs.copies)
define("TensorListStack", shape=_stack, cost=costs.copies)
define("TensorListGather", shape=_gather, cost=costs.copies)
define("TensorListConcat TensorListConcatV2", shape=_concat)
define("TensorListConcatLists TensorListPushBackBatch", shape=like(0))
define("TensorListLength", shape=_list_length)


def _optional(site: Site) -> Inferred:
    is_plain = not any(each.is_resource or each.is_ref for each in site.types)
    return tensor_type(handle_type("variant", site.types if is_plain else ()), ())


def _no_value(site: Site) -> Inferred:
    return Container(tensor_type(handle_type("variant"), ()), NO_VALUE)


def _optional_value(site: Site) -> list[Inferred]:
    held, shapes = site.types[0].subtypes, site.attr("output_shapes")
    if len(held) == len(site.results):
        return list(held)
    return list(shapes) if shapes else [None] * len(site.results)


define("OptionalFromValue", shape=_optional)
define("OptionalNone", shape=_no_value)
define("OptionalGetValue", shape=_optional_value)
define("OptionalHasValue", shape=fixed())


def _new_array(site: Site) -> list[Inferred]:
    length = None if site.attr("dynamic_size") else _count(site.integer(0))
    contents = Contents(length, False, site.attr("element_shape"))
    return [Container(site.results[0], pack(contents)), ()]


def _array_element(site: Site) -> Dims | None:
    return unpack(site.known[0]).written


def _array_gather(site: Site) -> Inferred:
    element = merge(_array_element(site), site.attr("element_shape"))
    return _stacked(_count(size_of(site.shape(1))), element)


def _array_concat(site: Site) -> list[Inferred]:
    return [_stacked(None, site.attr("element_shape_except0")), (DYNAMIC,)]


def _writes(names: str, shape: ShapeRule | None) -> None:
    define(names, effect=Effect.WRITE, shape=shape)


define("TensorArrayV3", traits.LOCAL_STORAGE, effect=Effect.ALLOCATE, shape=_new_array)
define("TensorArrayGradV3", traits.DERIVES_HANDLE, shape=lambda site: [None, ()])
define("TensorArraySizeV3", effect=Effect.READ, shape=fixed())
_writes("TensorArrayReadV3", _array_element)
_writes("TensorArrayGatherV3", _array_gather)
_writes("TensorArrayConcatV3", _array_concat)
_writes("TensorArrayScatterV3 TensorArraySplitV3 TensorArrayWriteV3", fixed())

define("StackV2", traits.LOCAL_STORAGE)
_writes("StackPushV2", like(1))
_writes("StackCloseV2 StackPopV2 TensorArrayCloseV3", None)
