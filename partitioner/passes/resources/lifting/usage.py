"""What a cluster does with each handle, in its regions and callees too."""

from dataclasses import dataclass, field

from partitioner.dialects import device, tf
from partitioner.ir import Argument, Block, Function, Module, Operation, Type, Value
from partitioner.ir.module import RETURN
from partitioner.ops import calls, traits
from partitioner.passes.resources.lifting.callees import Callees

IS_INITIALIZED = "tf.VarIsInitializedOp"
VARIABLE_SHAPE = "tf.VariableShape"
DESTROY = "tf.DestroyResourceOp"


@dataclass(slots=True)
class Usage:
    """The accesses through one handle. Each op is one example of its sort."""

    first: Operation
    read: Operation | None = None
    write: Operation | None = None
    checked_write: Operation | None = None
    """A write with `validate_shape`."""
    query: Operation | None = None
    """A VarIsInitializedOp."""
    shape_query: Operation | None = None
    """A VariableShape of a handle whose type does not say what it holds."""
    obstacle: Operation | None = None
    """An op that needs the handle itself."""
    destroy: Operation | None = None
    """A DestroyResourceOp that is the last access, and is in no control flow or callee."""
    own_handle_call: Operation | None = None
    """A call whose callee makes the handle itself."""
    has_unchecked_write: bool = False
    is_nested: bool = False
    """Whether an access stands in control flow or in a callee."""
    read_types: dict[Type, None] = field(default_factory=dict)
    written_types: dict[Type, None] = field(default_factory=dict)

    def absorb(self, other: "Usage") -> None:
        self.has_unchecked_write |= other.has_unchecked_write
        self.is_nested |= other.is_nested
        self.read = self.read or other.read
        self.write = other.write or self.write
        self.checked_write = self.checked_write or other.checked_write
        self.query = self.query or other.query
        self.shape_query = self.shape_query or other.shape_query
        self.obstacle = self.obstacle or other.obstacle or self.destroy or other.destroy
        self.own_handle_call = self.own_handle_call or other.own_handle_call
        self.read_types |= other.read_types
        self.written_types |= other.written_types


@dataclass(slots=True)
class Summary:
    handles: dict[Value, Usage] = field(default_factory=dict)
    opaque_callers: dict[Operation, None] = field(default_factory=dict)
    """Ops whose callees are not looked into, and may find a variable by its name."""

    def usage(self, handle: Value, op: Operation) -> Usage:
        if handle not in self.handles:
            self.handles[handle] = Usage(op)
        return self.handles[handle]


class Survey:
    """Summarizes cleaned blocks. What a callee does to an argument counts for the operand."""

    def __init__(self, module: Module, callees: Callees) -> None:
        self._callees = callees
        self._module = module
        self.functions: dict[Function, Summary] = {}
        for function in callees.owned:
            self.functions[function] = self.of_block(function.body)

    def of_block(self, block: Block) -> Summary:
        summary = Summary()
        self._visit(block, summary, is_nested=False, holder=None)
        return summary

    def _visit(
        self, block: Block, summary: Summary, is_nested: bool, holder: Operation | None
    ) -> None:
        """`holder` is an op around the block that nothing can be lifted out of."""
        for op in block.ops:
            if op.kind in traits.CALLER and (functions := self._callees.of(op)):
                self._visit_call(op, functions, summary, holder)
                continue
            for operand in op.operands:
                if operand.type.is_resource and not _is_handed_back(op, operand):
                    usage = summary.usage(operand, op)
                    usage.is_nested |= is_nested
                    usage.obstacle = usage.obstacle or holder or usage.destroy
                    if op.kind == DESTROY and not is_nested:
                        usage.destroy = op
                    else:
                        _record(usage, op, operand)
            for region in op.regions:
                self._visit(
                    region,
                    summary,
                    True,
                    holder or (None if op.kind in traits.CONTROL_REGIONS else op),
                )
            if self._module.symbols_in(op.attrs):
                summary.opaque_callers[op] = None

    def _visit_call(
        self, op: Operation, functions: list[Function], summary: Summary, holder: Operation | None
    ) -> None:
        given = calls.call_arguments(op)
        for function in functions:
            inner = self.functions[function]
            summary.opaque_callers |= inner.opaque_callers
            for handle, found in inner.handles.items():
                is_passed = isinstance(handle, Argument) and handle.owner is function.body
                usage = summary.usage(given[handle.index] if is_passed else handle, found.first)
                usage.absorb(found)
                usage.is_nested = True
                if not is_passed:
                    usage.own_handle_call = op
        if holder is not None:
            for handle in [each for each in given if each.type.is_resource]:
                summary.usage(handle, op).obstacle = holder


def _is_handed_back(op: Operation, handle: Value) -> bool:
    """Whether the op only returns a handle that its function or cluster was given."""
    if op.kind == RETURN:
        return isinstance(handle, Argument)
    is_end = op.kind == device.RETURN and op.parent is not None and op.parent.kind == device.CLUSTER
    return is_end and not op.block.defines(handle)


def held_type(handle: Value) -> Type | None:
    """What the handle's type says of the variable's value."""
    subtypes = handle.type.subtypes
    return subtypes[0] if len(subtypes) == 1 and subtypes[0].is_tensor else None


def _record(usage: Usage, op: Operation, handle: Value) -> None:
    if op.kind == tf.READ and not op.result.type.is_resource:
        usage.read = usage.read or op
        usage.read_types[op.result.type] = None
    elif op.kind == tf.ASSIGN and not op.operands[1].type.is_resource:
        usage.write = op
        usage.written_types[op.operands[1].type] = None
        if op.attrs.flag("validate_shape"):
            usage.checked_write = op
        else:
            usage.has_unchecked_write = True
    elif op.kind == VARIABLE_SHAPE:
        usage.read = usage.read or op
        if held := held_type(handle):
            usage.read_types[held] = None
        else:
            usage.shape_query = op
    elif op.kind == IS_INITIALIZED:
        usage.query = op
    else:
        usage.obstacle = usage.obstacle or op
