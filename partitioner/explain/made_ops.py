"""What is said of the ops that passes add, for which the user has no node."""

from partitioner.diagnostics import quote
from partitioner.passes.host.channel import HOST_COMPUTE
from partitioner.passes.runtime import ops

EXECUTES = (ops.EXECUTE, ops.EXECUTE_AND_UPDATE)
PROGRAM_OPS = (ops.COMPILE, *EXECUTES)

SEND_TO_HOST = "tf.XlaSendToHost"
RECEIVES_AT_HOST = ("tf._XlaRecvAtHost", "tf._XlaRecvAtHostV2")
SENDS_FROM_HOST = ("tf._XlaSendFromHost", "tf._XlaSendFromHostV2")
TRANSFERS = (HOST_COMPUTE, SEND_TO_HOST, *RECEIVES_AT_HOST, *SENDS_FROM_HOST)

_TO_HOST, _TO_TPU = "TPU → host", "host → TPU"

_PURPOSES = {
    ops.COMPILE: "compiles {} for the TPU. Its attributes hold the cluster's ops, and it gives a"
    " status and the program's key",
    ops.ASSERT_COMPILED: "fails the step with the compiler's message if {} did not compile",
    ops.EXECUTE: "runs the compiled program of {} on one TPU core",
    ops.EXECUTE_AND_UPDATE: "runs the compiled program of {} on one TPU core. It reads and writes"
    " its variables in place",
    ops.PROGRAM_KEY: "stands for the key of the program of {} until that is compiled. Transfers"
    " find the program by it",
    "tf._TPUDeviceOrdinalPlaceholder": "stands for the number of the core that runs {} until each"
    " replica has its core. Transfers find the core by it",
    "tf.Shape": "finds the shape of an input of {} at run time, since its type leaves that open",
    "tf.VariableShape": "tells the compiler the shape of a variable of {}",
    "tf.Split": "splits an input of {} into a shard for each core",
    "tf.Pad": "pads an input of {}, so that it splits into equal shards",
    "tf.Concat": "joins the cores' shards of an output of {}",
    "tf.Slice": "cuts the padding off an output of {}",
    "tf.Const": "is a constant for the ops around {}, such as a core's number or an axis",
    **dict.fromkeys(
        ("tf.Mul", "tf.Neg", "tf.FloorMod", "tf.Pack"),
        "helps to work out, at run time, the shape or the padding of a sharded value of {}",
    ),
}


def purpose(kind: str, cluster: str) -> str:
    """Of an op that was made for a whole cluster."""
    words = _PURPOSES.get(kind, "was added to pass values into or out of {}")
    return f"This op {words.format(f'the cluster {quote(cluster)}')}."


def transfer(kind: str, has_operands: bool, has_results: bool, node: str) -> tuple[str, str]:
    """The direction and the explanation of a transfer that was made for the user's `node`."""
    if kind in RECEIVES_AT_HOST:
        direction, does = _TO_HOST, "runs on the host, and receives what the TPU sends"
    elif kind in SENDS_FROM_HOST:
        direction, does = _TO_TPU, "runs on the host, and sends results to the TPU"
    elif not has_results:
        direction, does = _TO_HOST, "runs on the TPU, and sends values to the host"
    elif not has_operands:
        direction, does = _TO_TPU, "runs on the TPU, and waits for the host's results"
    else:
        direction = f"{_TO_HOST} → TPU"
        does = "runs on the TPU, sends values to the host, and waits for the host's results"
    cause = f" It was added for {quote(node)}." if node else ""
    return direction, f"This transfer {does}.{cause}"
