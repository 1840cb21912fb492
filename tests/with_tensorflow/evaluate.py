"""Runs straight-line IR on TensorFlow's CPU kernels, to compare a rewrite with its input.

Import it after `pytest.importorskip("tensorflow")`.
"""

import inspect

import tensorflow as tf

from partitioner.dialects.op_table import op_info
from partitioner.ir.tensors import decode

DTYPES = {
    "i1": tf.bool,
    "i32": tf.int32,
    "i64": tf.int64,
    "ui64": tf.uint64,
    "f16": tf.float16,
    "f32": tf.float32,
    "f64": tf.float64,
    "complex<f32>": tf.complex64,
    "complex<f64>": tf.complex128,
}
WRAPPERS = ("tf_device.cluster", "tf_device.launch", "tf_executor.graph", "tf_executor.island")


def evaluate(function, arguments):
    """The function's results, and what its variables hold afterwards, as NumPy arrays.

    `arguments` are arrays; for a handle, give the variable's first value. Every op's outputs are
    checked against their declared types. A graph's nodes run in the order listed.
    """
    values, variables = {}, []
    for arg, array in zip(function.args, arguments, strict=True):
        if arg.type.is_resource:
            variables.append(tf.Variable(array))
            values[arg] = variables[-1].handle
        else:
            values[arg] = tf.constant(array, DTYPES[arg.type.dtype])
    results = _run_block(function.body, values)
    return [each.numpy() for each in results], [each.numpy() for each in variables]


def _run_block(block, values):
    for op in block.ops[:-1]:
        if op.kind in WRAPPERS:
            outputs = _run_block(op.body, values)
        elif op.kind == "tf.Const":
            outputs = [_constant(op.attrs["value"])]
        else:
            outputs = _run_kernel(op, [values[each] for each in op.operands])
        for result, output in zip(op.results, outputs, strict=True):
            _check_type(result, output)
            values[result] = output
    return [values[each] for each in block.terminator.operands]


def _constant(dense):
    return tf.constant(decode(dense))


def _run_kernel(op, operands):
    info = op_info(op.kind)
    keywords = {name: value for name, value in op.attrs.items() if name in info.attrs}
    kernel = getattr(tf.raw_ops, op.kind.removeprefix("tf."))
    # Python renames some inputs, such as `dim` to `axis`, but keeps their order.
    for declared, name in zip(info.inputs, inspect.signature(kernel).parameters, strict=False):
        is_list = declared.number_attr or declared.type_list_attr
        size = len(op.operands) - len(info.inputs) + 1 if is_list else 1
        taken, operands = operands[:size], operands[size:]
        keywords[name] = taken if is_list else taken[0]
    # The IR leaves out the attributes that follow from an op's types.
    inferred = {name for each in info.inputs for name in (each.type_attr, each.number_attr)}
    for declared, result in zip(info.outputs, op.results, strict=False):
        keywords[declared.type_attr] = DTYPES[result.type.dtype]
        keywords[declared.number_attr] = len(op.results)
    for name in {"", *inferred}:
        keywords.pop(name, None)
    outputs = kernel(**keywords)
    if not op.results:
        return []
    return outputs if isinstance(outputs, list | tuple) else [outputs]


def _check_type(result, tensor):
    type = result.type
    if not type.is_resource:
        shape = None if type.shape is None else [None if n < 0 else n for n in type.shape]
        assert tensor.dtype == DTYPES[type.dtype], result.op
        assert tensor.shape.is_compatible_with(shape), result.op
