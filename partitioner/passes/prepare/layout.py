import functools
from dataclasses import dataclass

from partitioner.analysis.call_graph import CallGraph
from partitioner.diagnostics import UsageError, quote
from partitioner.dialects import tf
from partitioner.dialects.op_table import op_info
from partitioner.ir import Attr, Attrs, Module, Operation, attrs_of
from partitioner.ir.attributes import as_integer
from partitioner.passes.base import Context, Pass
from partitioner.passes.prepare.hardware import device_type, gpu_generations
from partitioner.rewrite.expand import expansion
from partitioner.rewrite.formula import Formula, NotDecomposableError, Term, permuted_type
from partitioner.rewrite.patterns import apply_patterns
from partitioner.rewrite.rewriter import Rewriter

NHWC, NCHW = "NHWC", "NCHW"

_IMAGE_INPUTS = {
    "tf.BiasAdd": (0,),
    "tf.Conv2D": (0,),
    "tf.Conv2DBackpropFilter": (0, 2),
    "tf.Conv2DBackpropInput": (2,),
    "tf.FusedBatchNormGradV3": (0, 1),
    "tf.FusedBatchNormV2": (0,),
    "tf.FusedBatchNormV3": (0,),
    "tf.MaxPool": (0,),
}
"""The inputs that are in the op's layout. So is its first output, unless that is a filter."""
_FORWARD_NORMS = tf.kinds("FusedBatchNormV2 FusedBatchNormV3")
_ENTRIES_PER_DIMENSION = {"strides": 1, "dilations": 1, "ksize": 1, "explicit_paddings": 2}
_FIRST_WITH_TENSOR_CORES = 7


@dataclass(frozen=True)
class AssignLayout(Pass):
    """Changes the layout of convolutions, MaxPool, BiasAdd and batch norm, between transposes.

    `force-data-format` is NHWC or NCHW. Without it, only ops that may run on a GPU of the module's
    `tf.devices` change, to the layout that cuDNN prefers for their dtype. An op that is bound to a
    CPU never becomes NCHW. Run `cancel-transposes` afterwards.
    """

    name = "tf-layout-assignment"
    anchors = tuple(_IMAGE_INPUTS)
    preserves = (CallGraph,)

    force_data_format: str = ""

    def __post_init__(self) -> None:
        if self.force_data_format not in ("", NHWC, NCHW):
            given = quote(self.force_data_format)
            message = f"The option force-data-format of {self.name} is {given}."
            raise UsageError("bad-option", message, "Give it NHWC or NCHW.")

    def run(self, module: Module, context: Context) -> None:
        gpus = gpu_generations(module)
        if not gpus and not self.force_data_format:
            return
        has_tensor_cores = min(gpus, default=0) >= _FIRST_WITH_TENSOR_CORES
        cause = "the pipeline asks for" if self.force_data_format else "the GPUs prefer"

        def convert(op: Operation, rewriter: Rewriter) -> bool:
            target = self.force_data_format or _best_on_gpu(op, has_tensor_cores)
            if target in ("", op.attrs.get("data_format", NHWC)):
                return False
            return expansion(functools.partial(_convert, target), f"{cause} {target}")(op, rewriter)

        patterns = dict.fromkeys(_IMAGE_INPUTS, convert)
        apply_patterns(module.body.find(*patterns), patterns, context.rewriter, once=True)


def _best_on_gpu(op: Operation, has_tensor_cores: bool) -> str:
    """The layout to change to, or "" for none."""
    if device_type(op) not in (None, "GPU"):
        return ""
    if op.kind in _FORWARD_NORMS and not op.attrs.flag("is_training", True):
        return ""
    if op.kind in ("tf.BiasAdd", "tf.MaxPool"):
        return NHWC if op.kind == "tf.BiasAdd" else NCHW
    dtype = op.operands[_IMAGE_INPUTS[op.kind][0]].type.dtype
    if dtype == "f16" and has_tensor_cores:
        return NHWC
    if op.kind != "tf.Conv2D":
        return NCHW
    window = op.operands[1].type.shape
    if dtype not in ("f16", "f32") or window is None or len(window) != 4:
        return ""
    steps = op.attrs.array("strides") + op.attrs.array("dilations")
    is_matrix_product = window[:2] == (1, 1) and all(as_integer(each) == 1 for each in steps)
    return NHWC if is_matrix_product else NCHW


def _convert(target: str, formula: Formula, *inputs: Term) -> list[Term]:
    op = formula.source
    layout = NCHW if target == NHWC else NHWC
    if op.attrs.get("data_format", NHWC) != layout:
        raise NotDecomposableError("its `data_format` is neither NHWC nor NCHW")
    if target == NCHW and device_type(op) == "CPU":
        raise NotDecomposableError("it is bound to a CPU, which lacks kernels for NCHW")
    images = [*[inputs[index].type for index in _IMAGE_INPUTS[op.kind]], op.result.type]
    ranks = {len(type.shape) for type in images if type.shape is not None}
    # The other ops take nothing but four dimensions.
    if ranks - {4} or (not ranks and op.kind == "tf.BiasAdd"):
        raise NotDecomposableError("its input is not known to have four dimensions")
    there = tuple(layout.index(axis) for axis in target)
    attrs = _permuted_attrs(op.kind, op.attrs, there, target)
    operands = list(inputs)
    if op.kind == "tf.Conv2DBackpropInput":
        formats = attrs_of({"src_format": layout, "dst_format": target})
        operands[0] = inputs[0].apply("tf.DataFormatVecPermute", attrs=formats)
    for index in _IMAGE_INPUTS[op.kind]:
        operands[index] = inputs[index].transpose(there)
    # A filter, and the list of its sizes, are the same in both layouts.
    gives_image = op.kind != "tf.Conv2DBackpropFilter"
    types = [result.type for result in op.results]
    if gives_image:
        types[0] = permuted_type(types[0], there)
    new = formula.emit(op.kind, [each.value for each in operands], types, attrs)
    outputs = [Term(formula, result) for result in new.results]
    if gives_image:
        outputs[0] = outputs[0].transpose([target.index(axis) for axis in layout])
    return outputs


def _permuted_attrs(kind: str, attrs: Attrs, order: tuple[int, ...], target: str) -> Attrs:
    changes: dict[str, Attr] = {"data_format": target}
    info = op_info(kind)
    assert info is not None
    for name, width in _ENTRIES_PER_DIMENSION.items():
        if name not in info.attrs:
            continue
        entries = attrs.array(name) or tuple(info.attrs[name].default or ())
        if len(entries) not in (0, width * len(order)):
            raise NotDecomposableError(f"its `{name}` is not for four dimensions")
        groups = [entries[axis * width : (axis + 1) * width] for axis in order]
        changes[name] = tuple(entry for group in groups for entry in group)
    return attrs.updated(changes).without("_output_shapes")
