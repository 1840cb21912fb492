"""A hash of what a cluster computes, and of nothing else."""

import hashlib
import re
import struct
from collections.abc import Sequence

from partitioner.analysis.dependences import EffectEdges
from partitioner.analysis.effects import EffectAnalysis
from partitioner.dialects import executor, sharding, tf
from partitioner.dialects.entry_points import VARIABLE_NAME
from partitioner.ir import Argument, Attr, Attrs, Block, Function, Module, Operation, Type, Value
from partitioner.ir.attributes import Dense, rename_symbols, symbols_in
from partitioner.ir.literals import value_key
from partitioner.ir.types import tensor_type
from partitioner.ops import Effect, effect_of, traits
from partitioner.ops.verify import RESOURCES
from partitioner.passes.outlining.mark_aliases import ALIAS
from partitioner.report.canonical import Numbering, Record, Root
from partitioner.rewrite.functions import FUNCTION_NAME

# Names, notes for TensorFlow's Python, and what speaks of the host's side.
_NOT_COMPUTATION = frozenset(
    {
        *(tf.CLUSTER_TAG, tf.LEGACY_CLUSTER_TAG, FUNCTION_NAME, ALIAS, "_class"),
        *("_gradient_op_type", "_has_manual_control_dependencies", "_has_output_shapes"),
        *("_user_specified_name", "tf._user_specified_name", "_read_only_resource_inputs"),
        *("_output_shapes", VARIABLE_NAME),
    }
)
_NOTE = re.compile(r"_graphdef_|^(tf\.)?_\w+_func_names?$")
_HOST_SIDE = ("send_key", "recv_key", "host_mlir_module")
_TO_BOOL = "tf.ToBool"
_UNORDERED = (Effect.PURE, Effect.PER_REPLICA, Effect.NONDETERMINISTIC)
_NO_OPS: tuple[Operation, ...] = ()


def _number(*parts: object) -> int:
    digest = hashlib.blake2b(ascii(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def _digest(numbers: list[int]) -> str:
    return hashlib.sha256(struct.pack(f"<{len(numbers)}q", *numbers)).hexdigest()[:32]


def spelling_free(value: "Attr | None") -> object:
    """The same for any spelling of the same numbers: `0.1`, `1.0e-01`, bytes, or one for all."""
    if not isinstance(value, Dense) or (key := value_key(value)) is None:
        return value
    return value.type, hashlib.sha256(key).digest()


def _counts(key: str, value: Attr) -> bool:
    return key not in _NOT_COMPUTATION and not _NOTE.search(key) and (key, value) != (tf.DEVICE, "")


def _own_attrs(op: Operation) -> Attrs:
    if "HostCompute" in op.kind:
        return op.attrs.without(*_HOST_SIDE)
    if op.kind in traits.CREATES_LIST and op.results and op.results[0].type.subtypes:
        return op.attrs.without("element_dtype")  # A GraphDef repeats what the type says.
    return op.attrs


def attrs_that_count(op: Operation) -> dict[str, Attr]:
    return {key: value for key, value in _own_attrs(op).items() if _counts(key, value)}


def plain_type(type: Type) -> Type:
    """A handle is a scalar, whether or not the input's format says so."""
    return tensor_type(type.element, ()) if type.is_resource and type.shape is None else type


def _condition(value: Value) -> Value:
    """Without the ToBool that control flow gets where the input does not show a scalar."""
    op = value.op
    is_idle = op is not None and op.kind == _TO_BOOL and op.operands[0].type is value.type
    return op.operands[0] if op is not None and is_idle else value


def _drop_dead(records: dict[Operation, Record], dead: list[Operation]) -> list[Root]:
    """Removes pure ops that nothing needs, as some exporters do. Returns the ops left unused."""
    uses: dict[Operation, int] = {}
    roots: list[Root] = []
    for op in dead:  # The list grows as it is read.
        del records[op]
        for value in dict.fromkeys(op.operands):
            if (source := value.op) is None or source not in records:
                continue
            if source not in uses:
                uses[source] = sum(len(each.users) for each in source.results)
            uses[source] -= 1
            if not uses[source] and _is_removable(source):
                dead.append(source)
            elif not uses[source]:
                roots.append((records[source], source))
    return roots


def _is_removable(op: Operation) -> bool:
    return effect_of(op.kind) is Effect.PURE and not op.regions and not symbols_in(op.attrs)


class Fingerprints:
    def __init__(self, module: Module, effects: EffectAnalysis) -> None:
        self._module, self._effects = module, effects
        self._functions: dict[str, str] = {}
        self._texts: dict[Attrs, tuple[str, bool]] = {}
        self._labels: dict[tuple[str, Attrs, Type | tuple[Type, ...]], tuple[int, bool]] = {}
        self._inputs: dict[tuple[Type, Attrs | None], int] = {}
        self._indices: dict[Value, int] = {}
        self._body: Block | None = None
        """Of the cluster or the function in hand."""
        self._shardings: dict[Value, int] = {}
        self._has_to_bool = False

    def of(self, cluster: Operation, body: Block, callees: list[Function], replicas: int) -> str:
        """`callees` is all that the body reaches, each after those that it calls."""
        for callee in callees:
            if callee.name not in self._functions:
                self._body = callee.body
                attrs = [self._text(each)[0] for each in (callee.attrs, *callee.result_attrs)]
                digest = "" if callee.is_declaration else self._region(callee.body)[0]
                self._functions[callee.name] = f"{digest or callee.name}{_number(attrs)}"
        self._body, given = body, cluster.attrs.array(sharding.INPUT_SHARDINGS)
        self._shardings = {a: _number(each) for a, each in zip(body.args, given, strict=False)}
        records, roots = self._records(body)
        roots += self._outputs(cluster, body)
        # The order of a cluster's inputs and outputs follows from the listing, so it is left out.
        numbering = Numbering(records, self._input_label, self._indices, [])
        numbering.run([], roots)
        attrs_of_all = cluster.attrs.without(
            "func", sharding.INPUT_SHARDINGS, sharding.OUTPUT_SHARDINGS
        )
        unused = sorted(self._input_label(a) for a in body.args if a not in numbering.inputs)
        return _digest([_number(self._text(attrs_of_all)[0], replicas, unused), *numbering.numbers])

    def _outputs(self, cluster: Operation, body: Block) -> list[Root]:
        function = body.parent
        attrs = function.result_attrs if isinstance(function, Function) else []
        shardings = cluster.attrs.array(sharding.OUTPUT_SHARDINGS)
        updated = {arg.attrs.integer(ALIAS): arg for arg in body.args if ALIAS in arg.attrs}
        labels: dict[tuple[object, ...], int] = {}
        roots: list[Root] = []
        for index, value in enumerate(body.terminator.operands):
            text = self._text(attrs[index])[0] if index < len(attrs) and attrs[index] else ""
            key = ("output", text, shardings[index : index + 1])
            if key not in labels:
                labels[key] = _number(key)
            operands = [value, updated[index]] if index in updated else [value]
            roots.append(((labels[key], operands, _NO_OPS), None))
        return roots

    def _region(self, block: Block) -> tuple[str, list[Value]]:
        """The digest of a region or a function, and the outer values in the digest's order."""
        records, roots = self._records(block)
        numbering = Numbering(records, self._input_label, self._indices, list(block.args))
        end = block.last
        first: list[Record] = [(len(block.args), end.operands, end.controls)] if end else []
        numbering.run(first, roots)
        return _digest(numbering.numbers), list(numbering.inputs)[len(block.args) :]

    def _control_flow(self, op: Operation) -> tuple[int, list[Value]]:
        """Its label and inputs. Lifting adds results in listed order, so they get a new order."""
        records: dict[Operation, Record] = {}
        roots: list[Root] = []
        for number, region in enumerate(op.regions):
            own, unused = self._records(region)
            records.update(own)
            roots += [((_number(a, number), b, c), each) for (a, b, c), each in unused]
        is_loop = op.kind == tf.WHILE_REGION
        yielded = [list(map(_condition, region.terminator.operands)) for region in op.regions]
        first: list[Record] = []
        if is_loop:
            first, yielded[0] = [(0, yielded[0][:1], _NO_OPS)], yielded[0][1:]
        columns: list[Sequence[Value]] = [*yielded, *[region.args for region in op.regions]]
        start = len(roots)
        for result in op.results:
            values = [column[result.index] for column in columns if result.index < len(column)]
            roots.append(((_number("result", plain_type(result.type)), values, _NO_OPS), None))
        numbering = Numbering(records, self._input_label, self._indices, [])
        numbering.run(first, roots)
        results = [op.results[each - start] for each in numbering.order if each >= start]
        self._indices.update({result: index for index, result in enumerate(results)})
        operands = list(map(_condition, op.operands))
        given = [operands[each.index] for each in results] if is_loop else operands
        captured = [value for value in numbering.inputs if value.block.parent is not op]
        text, sizes = self._text(op.attrs)[0], [len(column) for column in columns]
        return _number(op.kind, text, sizes, _digest(numbering.numbers)), given + captured

    def _records(self, block: Block) -> tuple[dict[Operation, Record], list[Root]]:
        records: dict[Operation, Record] = {}
        roots: list[Root] = []
        labels, is_graph, order = self._labels, executor.is_graph(block), EffectEdges()
        dead: list[Operation] = []
        for op in block.ops[:-1]:
            results = op.results
            is_single = len(results) == 1
            types = results[0].type if is_single else tuple([each.type for each in results])
            key = (op.kind, op.attrs, types)
            found = labels.get(key)
            if found is None:
                found = labels[key] = self._label(op)
            label, has_effects = found
            operands = list(map(_condition, op.operands)) if self._has_to_bool else op.operands
            if op.kind in traits.CONTROL_REGIONS:
                label, operands = self._control_flow(op)
            elif op.regions:
                regions = [self._region(region) for region in op.regions]
                label = _number(label, [digest for digest, _ in regions])
                operands = operands + [value for _, values in regions for value in values]
            if is_graph or not (has_effects or op.regions):
                record = (label, operands, op.controls)
            else:
                record = (label, operands, order.add(op, self._effects.of(op)))
            if not (results[0].users if is_single else op.is_used):
                if op.kind == tf.NO_OP and not is_graph:
                    continue
                if not is_graph and _is_removable(op):
                    dead.append(op)
                else:
                    roots.append((record, op))
            records[op] = record
        return records, roots + _drop_dead(records, dead)

    def _label(self, op: Operation) -> tuple[int, bool]:
        self._has_to_bool |= op.kind == _TO_BOOL
        text, calls = self._text(_own_attrs(op))
        types = [plain_type(each.type) for each in op.results]
        return _number(op.kind, text, types), calls or effect_of(op.kind) not in _UNORDERED

    def _text(self, attrs: Attrs) -> tuple[str, bool]:
        """The attributes that matter, with callees by content, and whether there are callees."""
        if attrs not in self._texts:
            # A function that has no digest yet calls itself, and is known by its name.
            names = {name: self._functions.get(name, name) for name in symbols_in(attrs)}
            plain = rename_symbols(attrs, names) if names else attrs
            kept = [(key, spelling_free(v)) for key, v in plain.items() if _counts(key, v)]
            text = ascii(kept)
            if "dense_resource<" in text:
                text += str(_number(self._module.attrs.get(RESOURCES)))
            self._texts[attrs] = text, bool(names)
        return self._texts[attrs]

    def _input_label(self, value: Value) -> int:
        # The arguments of the host's function are mere values to a cluster that captures them.
        attrs = value.attrs if isinstance(value, Argument) and value.owner is self._body else None
        label = self._inputs.get((value.type, attrs))
        if label is None:
            text = self._text(attrs)[0] if attrs else "[]"
            label = self._inputs[value.type, attrs] = _number(plain_type(value.type), text)
        return label ^ self._shardings.get(value, 0)
