"""Shape rules and fold rules, against TensorFlow's shape functions and CPU kernels.

Each file in rules/ may have these tables, whose keys are op names separated by spaces:

- `CASES`: a function from a `Draw` to the op's keyword arguments. Operands are NumPy arrays.
- `NO_RULE`: why an op that has a TPU kernel needs no shape rule.
- `SAYS_LESS`: why a rule may know less than TensorFlow's shape function.
- `ONLY_XLA`: why the op runs through XLA. Compiling is slow, so only the first round runs it.
- `NO_CPU_KERNEL`: why the op cannot run here. Its shape function is then the only judge.
"""

import importlib
import inspect
import json
from pathlib import Path

import pytest

pytest.importorskip("tensorflow")

import numpy as np
import tensorflow as tf

from partitioner.dialects.op_table import op_info
from partitioner.inference.transfer import evaluate
from partitioner.ir import attrs_of
from partitioner.ir.attributes import Shape
from partitioner.ir.types import named_type, tensor_type
from partitioner.ops import kernels, record_of, traits
from partitioner.ops.shaping import MOST_ELEMENTS, Site
from tests.with_tensorflow.cases import wrapper_of
from tests.with_tensorflow.draw import Draw

ROUNDS, COMPILED_ROUNDS = 8, 1
RENAMED = {("Squeeze", "axis"): "squeeze_dims"}
FAMILIES = [
    importlib.import_module(f"tests.with_tensorflow.rules.{path.stem}")
    for path in sorted(Path(__file__).with_name("rules").glob("*.py"))
]


def table(title):
    entries = [entry for family in FAMILIES for entry in getattr(family, title, {}).items()]
    return {name: value for names, value in entries for name in names.split()}


CASES, NO_RULE = table("CASES"), table("NO_RULE")
SAYS_LESS, NO_CPU_KERNEL = table("SAYS_LESS"), table("NO_CPU_KERNEL")
ONLY_XLA = table("ONLY_XLA")


def type_of(dtype, shape=None):
    name = tf.as_dtype(dtype).name
    spelling = {"float16": "half", "float32": "f32", "float64": "f64"}.get(name, name)
    return tensor_type(named_type(named_type(f"!tf_type.{spelling}").dtype), shape)


def dims_of(shape):
    shape = tf.TensorShape(shape)
    return None if shape.rank is None else tuple(-1 if n is None else n for n in shape.as_list())


def attribute(value, kind):
    if kind.startswith("list("):
        return tuple(attribute(each, kind[5:-1]) for each in value)
    if kind == "type":
        return type_of(value).element
    return Shape(dims_of(value)) if kind == "shape" else value


def elements_of(array):
    is_tracked = array.dtype.kind in "biu" and array.size <= MOST_ELEMENTS
    return tuple(int(each) for each in array.flat) if is_tracked else None


def hidden(array, draw, chance):
    """A tensor of the current graph that shows part of the array, and its known values."""
    dtype, values = tf.as_dtype(array.dtype), elements_of(array)
    if values is not None and not draw.chance(chance):
        if array.ndim != 1 or not values or not draw.chance(chance):
            return tf.constant(array), values
        values = tuple(None if draw.chance(0.4) else each for each in values)
        parts = [
            tf.compat.v1.placeholder(dtype, ()) if each is None else tf.constant(array[i])
            for i, each in enumerate(values)
        ]
        return tf.stack(parts), values if set(values) != {None} else None
    shape = [None if draw.chance(chance) else n for n in array.shape]
    return tf.compat.v1.placeholder(dtype, None if draw.chance(chance / 2) else shape), None


class Call:
    def __init__(self, name, arguments):
        self.kind, self.function = f"tf.{name}", wrapper_of(name)
        info = op_info(self.kind)
        # The wrapper takes the operands first, in order, and gives some arguments other names.
        keys = list(inspect.signature(self.function).parameters)[: len(info.inputs)]
        self.operands = [arguments[key] for key in keys]
        self.keys, self.arguments = keys, arguments
        self.arrays = [np.asarray(each) for each in tf.nest.flatten(self.operands)]
        given = {RENAMED.get((name, k), k): v for k, v in arguments.items() if k not in keys}
        self.attrs = attrs_of({k: attribute(v, info.attrs[k].kind) for k, v in given.items()})

    def on(self, tensors):
        operands = zip(self.keys, tf.nest.pack_sequence_as(self.operands, tensors), strict=True)
        results = tf.nest.flatten(self.function(**{**self.arguments, **dict(operands)}))
        return [each for each in results if tf.is_tensor(each)]

    def compiled(self):
        def run():
            return self.on([tf.constant(each) for each in self.arrays])

        return [np.asarray(each) for each in tf.function(run, jit_compile=True, autograph=False)()]

    def site(self, tensors, known, results):
        types = [type_of(each.dtype, dims_of(each.shape)) for each in tensors]
        return Site(self.kind, self.attrs, types, known, [type_of(each.dtype) for each in results])


def covers(loose, exact):
    """Whether `exact` says all that `loose` does."""
    if loose is None or exact is None:
        return loose is None
    return len(loose) == len(exact) and all(a in (-1, b) for a, b in zip(loose, exact, strict=True))


def check_shapes(name, call, real, draw, chance):
    with tf.Graph().as_default():
        pairs = [hidden(each, draw, chance) for each in call.arrays]
        tensors, known = [each[0] for each in pairs], [each[1] for each in pairs]
        try:
            traced = call.on(tensors)
        except ValueError:
            if not chance:
                raise
            return  # Some shape functions refuse operands of which they know too little.
    site = call.site(tensors, known, traced)
    shown = f"{site.types} {known} {dict(call.attrs)}"
    record_of(call.kind).shape(site)  # `evaluate` would hide a fault in the rule.
    for i, (type, values) in enumerate(evaluate(site).facts):
        theirs = dims_of(traced[i].shape)
        if real is None:
            assert chance or name in ONLY_XLA or covers(type.shape, theirs), shown
        else:
            assert covers(type.shape, real[i].shape), shown
        if real is not None and values is not None:
            assert all(a in (None, b) for a, b in zip(values, real[i].flat, strict=True)), shown
        is_right = real is None or covers(theirs, real[i].shape)
        assert name in SAYS_LESS or not is_right or covers(theirs, type.shape), shown


def check_fold(call, tensors, results):
    """Returns whether the rule folded the op."""
    site = call.site(tensors, [elements_of(each) for each in call.arrays], results)
    folded = record_of(call.kind).fold(site, call.arrays)
    if folded is None:
        return False
    for ours, result in zip(folded if isinstance(folded, list) else [folded], results, strict=True):
        real = np.asarray(result)
        assert (ours.dtype, ours.shape) == (real.dtype, real.shape), call.arguments
        assert ours.tobytes() == real.tobytes(), call.arguments
    return True


@pytest.mark.parametrize("name", CASES)
def test_rules_agree_with_tensorflow(name):
    draw, folds, has_fold = Draw(name), 0, record_of(f"tf.{name}").fold is not None
    for round in range(ROUNDS):
        call, real = Call(name, CASES[name](draw)), None
        # Most host kernels keep their channels last.
        if name in ONLY_XLA or call.arguments.get("data_format", "").startswith("NC"):
            real = call.compiled() if round < COMPILED_ROUNDS else None
        elif name not in NO_CPU_KERNEL:
            tensors = [tf.constant(each) for each in call.arrays]
            results = call.on(tensors)
            real = [np.asarray(each) for each in results]
            folds += has_fold and check_fold(call, tensors, results)
        check_shapes(name, call, real, draw, chance=0.35 if round % 4 else 0)
    assert folds or not has_fold


def test_every_op_with_a_tpu_kernel_has_a_shape_rule():
    entries = json.loads(Path(kernels.__file__).with_name("kernel_table.json").read_text())["ops"]
    solved = traits.CALLER | traits.CONTROL_REGIONS
    missing = [
        kind[3:]
        for kind, entry in entries.items()
        if entry.get("lowered") or "TPU" in entry.get("kernels", {})
        if record_of(kind).shape is None and kind not in solved and kind[3:] not in NO_RULE
        if op_info(kind) is None or op_info(kind).outputs
    ]
    assert not missing, " ".join(missing)
