"""Gives ops that were read in the generic form the shape that the IR has for them."""

import re

from partitioner.dialects import device, executor
from partitioner.formats.mlir.attribute_parser import AttributeParser
from partitioner.formats.mlir.op_parser import OpParser
from partitioner.formats.mlir.properties import properties_of
from partitioner.ir import NO_ATTRS, Attrs, Function, Module, Operation, Type
from partitioner.ir.attributes import Opaque
from partitioner.ir.module import FUNC, MODULE

_SEGMENTS = re.compile(r"array<i32:\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*>")


def as_module(parser: OpParser, op: Operation) -> Module:
    if len(op.regions) != 1 or op.operands or op.results or op.body.args:
        raise parser.fault("A module needs one region and nothing else.", "Write `module { … }`.")
    module = Module(op.attrs.without("sym_name"), op.attrs.string("sym_name"))
    module.regions = ()
    module.add_region(op.body)
    return module


def as_function(parser: OpParser, op: Operation) -> Function:
    attrs, type = op.attrs, op.attrs.get("function_type")
    if len(op.regions) != 1 or not isinstance(type, Type) or not type.text.startswith("("):
        raise parser.fault("A function needs one region and a `function_type`.", "Add them.")
    inputs, results = AttributeParser(type.text).function_type()
    own = attrs.without(*properties_of(FUNC) or ())
    visibility = attrs.string("sym_visibility")
    if visibility not in ("", "private", "public", "nested"):
        raise parser.fault("A function's visibility is unknown.", "Use `private` or `public`.")
    function = Function(attrs.string("sym_name"), own, visibility)
    function.set_result_types(results, _dictionaries(attrs, "res_attrs"))
    if op.body.first is None:
        for each in inputs:
            function.body.add_argument(each)
    else:
        function.regions = ()
        function.add_region(op.body)
        parser.check_types(function.args, inputs)
    for arg, arg_attrs in zip(function.args, _dictionaries(attrs, "arg_attrs"), strict=False):
        arg.attrs = arg_attrs
    return function


def _dictionaries(attrs: Attrs, name: str) -> list[Attrs]:
    return [each if isinstance(each, Attrs) else NO_ATTRS for each in attrs.array(name)]


def as_replicate(parser: OpParser, op: Operation) -> Operation:
    """Drops `operandSegmentSizes`, which follows from the counts, once it is seen to agree."""
    n, sizes = op.attrs.integer("n"), op.attrs.get("operandSegmentSizes")
    found = _SEGMENTS.fullmatch(sizes.text) if isinstance(sizes, Opaque) else None
    if found and n > 1 and len(op.regions) == 1:
        replicated, packed = int(found[1]), int(found[2])
        if (
            replicated % n
            or replicated + packed != len(op.operands)
            or replicated // n + packed != len(op.body.args)
        ):
            message = "A replicate's `operandSegmentSizes` do not fit its operands and arguments."
            raise parser.fault(message, f"Give {n} operands per argument.", "replica-count")
    op.attrs = op.attrs.without("operandSegmentSizes").updated({"n": n})
    return op


def unwrapped(island: Operation) -> Operation:
    """The only op of an island, if MLIR would print the island as `wraps`; else the island.

    MLIR does so when the island, its op and its yield have one location.
    """
    inner = island.regions[0].ops if len(island.regions) == 1 else ()
    if not (
        len(inner) == 2
        and island.loc
        and island.loc == inner[0].loc == inner[1].loc
        and not (island.attrs or island.operands or island.body.args or inner[1].attrs)
        and not inner[0].kind.startswith(executor.PREFIX)
        and inner[1].kind == executor.YIELD
        and inner[1].operands == inner[0].results
        and [each.type for each in island.results] == [each.type for each in inner[0].results]
    ):
        return island
    inner[1].erase()
    inner[0].detach()
    inner[0].controls = island.controls
    return inner[0]


RESHAPE = {MODULE: as_module, FUNC: as_function, device.REPLICATE: as_replicate}
