"""What a compile op carries: the program as MLIR text, and its TPUCompileMetadataProto."""

import hashlib
from collections.abc import Sequence
from typing import Any

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import NO_LOCATION, GraphError, PartitionError, count, quote
from partitioner.dialects import device, sharding
from partitioner.dialects.protos import message_class, parse_message
from partitioner.formats.graphdef.dtypes import NUMBERS
from partitioner.formats.mlir.reader import read_mlir
from partitioner.formats.mlir.writer import write_mlir
from partitioner.ir import Attr, Function, Module, Operation, Type, Value, attrs_of
from partitioner.ir.attributes import as_integer, string_attr
from partitioner.ir.types import handle_type
from partitioner.ir.verifier import invalid
from partitioner.ops.verify import RESOURCES, verify
from partitioner.passes.outlining.annotate_replication import SAME_DATA
from partitioner.passes.runtime.shardings import serialized
from partitioner.passes.runtime.system import Assignment
from partitioner.topology.placement import ASSIGNMENT, TOPOLOGY

VERSIONS = "tf.versions"
STEP_MARKER = "step_marker_location"
_SHARDING = "xla.OpSharding"
_ENTRY = "main"
_STEP_MARKERS = {
    "": 0,
    "STEP_MARK_AT_ENTRY": 0,
    "STEP_MARK_AT_TOP_LEVEL_WHILE_LOOP": 1,
    "STEP_MARK_NONE": 2,
    "STEP_MARK_AT_SECOND_LEVEL_WHILE_LOOP": 3,
}
_PARAMETER, _VARIABLE = 1, 2


def check_attributes(cluster: Operation) -> None:
    """Refuses a cluster_func that lacks something which its compilation needs."""
    attrs = cluster.attrs
    assignment = attrs.get(ASSIGNMENT)
    is_numbers = isinstance(assignment, tuple) and None not in map(as_integer, assignment)
    for name, is_sound, wanted in (
        (sharding.CORES, as_integer(attrs.get(sharding.CORES)) is not None, "a number"),
        (TOPOLOGY, isinstance(attrs.get(TOPOLOGY), str | bytes), "a string"),
        (ASSIGNMENT, is_numbers, "a list of numbers"),
        (STEP_MARKER, attrs.get(STEP_MARKER) in _STEP_MARKERS, "a name like STEP_MARK_AT_ENTRY"),
        (sharding.USE_SPMD, isinstance(attrs.get(sharding.USE_SPMD), bool), "true or false"),
    ):
        if not is_sound:
            raise _bad_attribute(cluster, name, wanted, "Set it on the TPUReplicateMetadata.")
    for name, values in (
        (sharding.INPUT_SHARDINGS, cluster.operands),
        (sharding.OUTPUT_SHARDINGS, cluster.results),
    ):
        listed = attrs.get(name)
        if not (
            isinstance(listed, tuple)
            and len(listed) == len(values)
            and all(isinstance(each, str | bytes) and sharding.decode(each) for each in listed)
        ):
            wanted = f"a list of {count(len(values), 'sharding')}"
            raise _bad_attribute(cluster, name, wanted, "Run tf-tpu-sharding-identification first.")


def _bad_attribute(cluster: Operation, name: str, wanted: str, fix: str) -> GraphError:
    return invalid(cluster, f"needs {wanted} as `{name}`", fix, "bad-cluster-attribute")


def read_embedded(text: str) -> Module:
    """The module in an attribute, or an empty one if only TensorFlow can judge the text."""
    try:
        module = read_mlir(text.encode())
        verify(module)
    except PartitionError:
        return Module()
    for op in module.walk():
        op.source_location = NO_LOCATION  # It would point into the attribute, not into the input.
    return module


class Programs:
    """Serializes each function once, however many clusters run it."""

    def __init__(
        self, module: Module, calls: CallGraph, sources: dict[str, list[Function]]
    ) -> None:
        """`sources` is filled as `Context.programs` says."""
        self._module, self._sources = module, sources
        self._calls = calls
        self._texts: dict[Function, str] = {}

    def attributes(self, cluster: Operation, assignment: Assignment) -> dict[str, Attr]:
        """The attributes of the cluster's compile op."""
        entry = self._calls.callee(cluster, cluster.attrs.symbol("func"))
        if entry not in self._texts:
            self._texts[entry] = self._serialize(cluster, entry)
        text = self._texts[entry]
        metadata = _metadata(cluster, entry, assignment)
        # The runtime's compilation cache tells programs apart by this number.
        digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
        metadata.mlir_fingerprint = int.from_bytes(digest, "little")
        data = metadata.SerializeToString(deterministic=True)
        return {"metadata": string_attr(data), "mlir_module": text}

    def _serialize(self, cluster: Operation, entry: Function) -> str:
        attrs = self._module.attrs
        if VERSIONS not in attrs:
            message = f"The module has no `{VERSIONS}`, which compiling {cluster.label} needs."
            fix = f"Give the module `{VERSIONS} = {{producer = N}}`, N being its GraphDef version."
            raise GraphError("missing-versions", message, fix, cluster)
        reached = self._calls.callees_first([entry])
        for op, name in (call for each in reached for call in self._calls.calls_in[each]):
            if name in (entry.name, _ENTRY):
                message = f"{op.label} calls {quote(name)}, which names the TPU program itself."
                raise GraphError("program-calls-main", message, "Rename or copy the callee.", op)
        kept = {name: attrs[name] for name in (VERSIONS, RESOURCES) if name in attrs}
        program = Module(attrs_of(kept), "module_unknown_graph")
        program.body.insert(_view(entry, _ENTRY, ""))
        program.body.extend(_view(each, each.name, "private") for each in reached[:-1])
        text = write_mlir(program, locations=False)
        self._sources[text] = reached
        return text


def _view(function: Function, name: str, visibility: str) -> Function:
    """The function under another name, only for printing: its body is shared, not copied."""
    view = Function(name, function.attrs, visibility)
    view.set_result_types(function.result_types, function.result_attrs)
    view.regions = function.regions
    return view


def _metadata(cluster: Operation, entry: Function, assignment: Assignment) -> Any:
    attrs = cluster.attrs
    metadata = message_class("tensorflow.tpu.TPUCompileMetadataProto")(
        num_replicas=len(assignment.cores),
        num_cores_per_replica=len(assignment.cores[0]),
        step_marker_location=_STEP_MARKERS[attrs.string(STEP_MARKER)],
        use_spmd_for_xla_partitioning=attrs.flag(sharding.USE_SPMD),
        use_shardy_partitioner=attrs.flag("use_shardy_partitioner"),
    )
    if (name := "tpu_compile_options_proto") in attrs:
        options = parse_message(metadata.compile_options.DESCRIPTOR.full_name, attrs.data(name))
        if options is None:
            raise _bad_attribute(cluster, name, "a TPUCompileOptions", "Remove the attribute.")
        metadata.compile_options.CopyFrom(options)
    if assignment.ids:
        _fill_assignment(metadata.device_assignment, assignment.ids)
    inputs, outputs = attrs.array(sharding.INPUT_SHARDINGS), attrs.array(sharding.OUTPUT_SHARDINGS)
    messages = {each: parse_message(_SHARDING, serialized(each)) for each in {*inputs, *outputs}}
    bounded = set(map(as_integer, attrs.array(device.BOUNDED_ARGUMENTS)))
    same = {arg.index for arg in entry.args if arg.attrs.flag(SAME_DATA)}
    for index, (value, encoded) in enumerate(zip(cluster.operands, inputs, strict=True)):
        metadata.args.add(
            dtype=_dtype(cluster, value),
            kind=_VARIABLE if value.type.is_resource else _PARAMETER,
            shape=_shape(value.type),
            sharding=messages[encoded],
            is_same_data_across_replicas=index in same,
            is_bounded_dynamic_dim=[index in bounded],
        )
    for encoded in outputs:
        metadata.retvals.add(sharding=messages[encoded])
    return metadata


def _fill_assignment(message: Any, ids: Sequence[Sequence[int]]) -> None:
    message.replica_count, message.computation_count = len(ids), len(ids[0])
    for replicas in zip(*ids, strict=True):
        message.computation_devices.add(replica_device_ids=replicas)


def _dtype(cluster: Operation, value: Value) -> int:
    element = value.type.element
    number = NUMBERS.get(handle_type(element.dtype) if element.subtypes else element)
    if number is None or not value.type.is_tensor:
        problem = f"takes {value.label}, which is {value.type} and no tensor that TensorFlow has"
        raise invalid(cluster, problem, "Cast it to a dtype that TensorFlow has.", "type-mismatch")
    return number


def _shape(type: Type) -> dict[str, Any]:
    if type.shape is None:
        return {"unknown_rank": True}
    return {"dim": [{"size": size} for size in type.shape]}
