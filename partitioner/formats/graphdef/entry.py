"""Makes the function `main` from a GraphDef's own nodes, its feeds and its fetches."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from partitioner.diagnostics import GraphError, UsageError, quote
from partitioner.dialects import executor, tf
from partitioner.dialects.entry_points import ENTRY
from partitioner.formats.graphdef import marks
from partitioner.formats.graphdef.body import Body, Shared, needed_for
from partitioner.formats.graphdef.functions import prefixed
from partitioner.ir import NO_ATTRS, Attr, Attrs, Function, Operation, Value, attrs_of
from partitioner.ir.attributes import Shape
from partitioner.ir.module import Names
from partitioner.ir.rewrite import replace_values
from partitioner.options import Options

PLACEHOLDER = "tf.Placeholder"
ARG = "tf._Arg"
RETVAL = "tf._Retval"

_INPUTS = frozenset({PLACEHOLDER, "tf.PlaceholderV2", ARG})
_DEFAULT_SIGNATURE = "serving_default"


class Interface(NamedTuple):
    feeds: list[str]
    fetches: list[str]
    is_signature: bool = False
    left_out: Sequence[str] = ()
    """The other signatures, unless the user chose this one."""


def choose_interface(meta_graph: Any, options: Options) -> Interface:
    """The options' feeds and fetches, or a signature's."""
    feeds, fetches = (
        [name for each in names.split(",") if (name := each.strip())]
        for names in (options.feeds, options.fetches)
    )
    signatures = {} if meta_graph is None else meta_graph.signature_def
    names = sorted(name for name in signatures if not name.startswith("__saved_model_"))
    if options.signature and (feeds or fetches):
        message = "A signature has its own feeds and fetches."
        raise UsageError("bad-option", message, "Give `signature`, or `feeds` and `fetches`.")
    if not options.signature and (feeds or fetches or not names):
        return Interface(feeds, fetches)
    name = options.signature or (names[0] if len(names) == 1 else _DEFAULT_SIGNATURE)
    if name not in signatures:
        fix = f"Set `signature` to {' or '.join(map(quote, names[:20]))}."
        fix = fix if names else "It has none: give `feeds` and `fetches`."
        raise UsageError("bad-option", f"The input has no signature {quote(name)}.", fix)
    inputs, outputs = (
        [tensor for key in sorted(infos) for tensor in _tensor_names(infos[key])]
        for infos in (signatures[name].inputs, signatures[name].outputs)
    )
    # A signature names an op that has no output without an index, and gives it no dtype.
    targets = {each.name for each in signatures[name].outputs.values() if not each.dtype}
    outputs = [f"^{each}" if each in targets and ":" not in each else each for each in outputs]
    left_out = [] if options.signature else [each for each in names if each != name]
    return Interface(list(dict.fromkeys(inputs)), outputs, is_signature=True, left_out=left_out)


def _tensor_names(info: Any) -> list[str]:
    if info.HasField("coo_sparse"):
        parts = ("indices", "values", "dense_shape")
        return [getattr(info.coo_sparse, f"{part}_tensor_name") for part in parts]
    if info.HasField("composite_tensor"):
        return [name for each in info.composite_tensor.components for name in _tensor_names(each)]
    return [info.name]


def read_main(name: str, interface: Interface, shared: Shared) -> Function:
    function = Function(name)
    body = Body(function, shared, in_library=False)
    body.read(shared.source.main)
    fed = [_find(body, each, "feeds") for each in interface.feeds]
    fetched = [_find(body, each, "fetches") for each in interface.fetches]
    body.type_undefined_ops()
    feeds = {each: None for each in fed if isinstance(each, Value)}
    if len(feeds) < len(fed):
        message = "`feeds` names a tensor twice, or a node with `^`."
        raise UsageError("bad-option", message, "Name each tensor once, as `node` or `node:1`.")
    entry = _Entry(body, feeds)
    if interface.is_signature:
        entry.keep_only(fetched)
    entry.make_arguments()
    if interface.fetches:
        entry.fetch(fetched)
    else:
        entry.fetch_everything()
    entry.finish()
    return function


def _find(body: Body, reference: str, option: str) -> Value | Operation:
    """A node that has no output can only be waited for, so it needs no `^`."""
    op = body.nodes.get(reference)
    if op is not None and not op.results and body.is_defined(op):
        reference = f"^{reference}"
    try:
        return body.find(reference, Operation("", [], name=option))
    except GraphError as error:
        raise UsageError("bad-option", str(error), error.diagnostics[0].fix) from None


def _tensor_name(value: Value) -> str:
    assert value.op is not None
    return f"{value.op.origin}:{value.index}" if value.index else value.op.origin


class _Entry:
    def __init__(self, body: Body, feeds: dict[Value, None]) -> None:
        self._body = body
        self._feeds = feeds
        self._awaited = set(body.awaited.values())
        self._arguments: dict[Value, Value] = {}
        self._removed: dict[Operation, Operation | None] = {}
        """The nodes that became arguments or results, and what holds their control edges."""
        self._returned: list[tuple[Value, str, Attrs]] = []
        self._controls: list[Operation] = []
        self._names = Names(list(body.nodes))
        self._argument_attrs: dict[tuple[Attrs, str, Any], Attrs] = {}

    def keep_only(self, fetched: Sequence[Value | Operation]) -> None:
        """Drops what a session would not run, such as the graphs that save and restore."""
        ops = self._body.ops
        metadata = {_cluster(op): op for op in ops if op.kind == tf.METADATA}
        needed = needed_for(fetched, self._feeds)
        clusters = {_cluster(op) for op in needed}
        needed |= needed_for([op for tag, op in metadata.items() if tag in clusters], self._feeds)
        for op in ops:
            if op not in needed:
                op.set_operands([])
        self._body.ops = [op for op in ops if op in needed]
        self._awaited = {each for op in self._body.ops for each in op.controls}

    def make_arguments(self) -> None:
        """The feeds in their order, then every other Placeholder. One in a cluster is no input."""
        others = [op for op in self._body.ops if op.kind in _INPUTS and not tf.is_tagged(op.attrs)]
        others.sort(key=lambda op: op.attrs.integer("index") if op.kind == ARG else 1 << 63)
        block = self._body.function.body
        for value in {**self._feeds, **{op.result: None for op in others}}:
            op = value.op
            assert op is not None
            if op.kind in _INPUTS:
                self._arguments[value] = block.add_argument(value.type, op.name, self._attrs(op))
                self._remove(op, () if value in self._feeds else op.controls)
            else:
                name = self._names.claim(f"{op.name}/fed_{value.index}")
                self._arguments[value] = block.add_argument(value.type, name)
        replace_values(self._arguments)

    def _attrs(self, op: Operation) -> Attrs:
        key = op.attrs, op.kind, op.result.type
        if key not in self._argument_attrs:
            attrs = dict(op.attrs)
            if not attrs[tf.DEVICE]:
                del attrs[tf.DEVICE]
            if attrs.get("shape") == Shape(op.result.type.shape):
                del attrs["shape"]
            if op.kind != PLACEHOLDER:
                attrs[marks.ORIGINAL_OP] = op.kind.removeprefix("tf.")
            self._argument_attrs[key] = prefixed(attrs)
        return self._argument_attrs[key]

    def _remove(self, op: Operation, controls: Sequence[Operation]) -> None:
        """An argument or a result has no control edges, so a NoOp takes the node's."""
        self._removed[op] = None
        if controls or op in self._awaited:
            attrs = attrs_of({marks.CONTROLS_OF: op.name, tf.DEVICE: ""})
            holder = Operation(tf.NO_OP, [], (), attrs, self._names.claim(f"{op.name}/controls"))
            holder.derive_from(op)
            holder.controls = controls
            self._removed[op] = holder

    def fetch(self, fetched: Sequence[Value | Operation]) -> None:
        for each in fetched:
            if isinstance(each, Value):
                value = self._arguments.get(each, each)
                self._returned.append((value, _tensor_name(each), NO_ATTRS))
            elif (op := self._removed.get(each, each)) is not None:
                self._controls.append(op)

    def fetch_everything(self) -> None:
        """Returns each result that nothing consumes, and waits for each node that nothing follows.

        What cannot be fetched from a session is only waited for: a value inside a replicated
        cluster that states its outputs, and any value of a graph with TF1's control flow.
        """
        ops, removed = self._body.ops, self._removed
        for op in sorted([op for op in ops if op.kind == RETVAL], key=_index):
            attrs: dict[str, Attr] = {**op.attrs, marks.NAME: op.name, marks.ORIGINAL_OP: "_Retval"}
            self._returned += [(each, op.name, prefixed(attrs)) for each in op.operands]
            self._remove(op, op.controls)
        kinds = {op.kind for op in ops}
        can_return = not any(kind.startswith(executor.PREFIX) for kind in kinds)
        exits = [op for op in ops if op.kind == tf.REPLICATED_OUTPUT]
        closed = {_cluster(each.op) for op in exits for each in op.operands if each.op} - {b""}
        for op in ops:
            results = op.results
            if len(results) == 1 and results[0].users:
                continue
            if op in removed:
                holder = removed[op]
                self._controls += [holder] if holder and op not in self._awaited else []
                continue
            is_followed = op in self._awaited or op.is_used or op.kind == executor.SINK
            is_followed |= any(each in self._feeds for each in results)
            if can_return and op.kind not in _NEVER_RETURNED and _cluster(op) not in closed:
                for result in results:
                    value = self._arguments.get(result, result)
                    # Beside other results, a handle is only passed through, as by a loop.
                    if not (value.users or (value.type.is_resource and len(results) > 1)):
                        self._returned.append((value, _tensor_name(result), NO_ATTRS))
                        is_followed = True
            if not is_followed:
                self._controls.append(op)

    def finish(self) -> None:
        body, removed = self._body, self._removed
        body.ops = [kept for op in body.ops if (kept := removed.get(op, op)) is not None]
        if any(removed.values()):
            kept_ops = set(body.ops)
            body.ops[:0] = [op for op in removed.values() if op is not None and op not in kept_ops]
            for op in body.ops:
                op.controls = [removed.get(each) or each for each in op.controls]
        for op in removed:
            op.set_operands([])
        body.finish([value for value, _, _ in self._returned], self._controls)
        body.function.result_attrs = [attrs for _, _, attrs in self._returned]
        names = {
            "inputs": ",".join(map(_tensor_name, self._arguments)),
            "outputs": ",".join([name for _, name, _ in self._returned]),
            "control_outputs": ",".join([op.name for op in dict.fromkeys(self._controls)]),
        }
        body.function.attrs = attrs_of({ENTRY: attrs_of(names)})


_NEVER_RETURNED = _INPUTS | {tf.COMPILATION_RESULT, tf.REPLICATED_INPUT, tf.PARTITIONED_INPUT}


def _index(op: Operation) -> int:
    return op.attrs.integer("index")


def _cluster(op: Operation) -> bytes:
    return op.attrs.data(tf.LEGACY_CLUSTER_TAG) or op.attrs.data(tf.CLUSTER_TAG)
