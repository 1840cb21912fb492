"""What passes ask of ops, as in `op.kind in traits.ELEMENTWISE` or `block.find(*traits.CALL)`."""

from partitioner.ir import Value


class Trait(set[str]):
    """The kinds of op that have a property. Only `define` adds to it."""


# Calls and control flow. `partitioner.ops.calls` and `partitioner.ops.flow` follow their values.
CALLER = Trait()
"""Runs functions on its operands: a call, or a branch or a loop in functional form."""
CALL = Trait()
"""Runs one function once."""
PARTITIONED_CALL = Trait()
"""A call whose callee TensorFlow may spread over devices, or compile as a whole."""
IF = Trait()
CASE = Trait()
WHILE = Trait()
STATELESS_CALLER = Trait()
"""Promises that its callees have no effects."""
CONTROL_REGIONS = Trait()
"""A branch or a loop in region form."""
RETURNS_REGION = Trait()
"""Runs one of its regions once, and its results are what that region returns."""
TRANSPARENT = Trait()
"""Has no effect but those of the ops in its regions."""
TERMINATOR = Trait()
GUIDES_PASSES = Trait()
"""Later passes read it even if no op uses its results."""

# Values that are known, or only passed on.
CONSTANT = Trait()
PLACEHOLDER = Trait()
"""Fails unless it is fed."""
IDENTITY = Trait()
"""Result i is operand i."""
FORWARDS_HANDLES = Trait()
"""A handle among its results is one of the handles among its operands."""
BOUNDARY_MARKER = Trait()
"""Marks an input or an output of a cluster's replicas or cores, and has no kernel."""

# Computation.
ELEMENTWISE = Trait()
"""Each element of the result depends only on the operands' elements there, after broadcasting."""
ALONG_AXIS = Trait()
"""Elementwise, except that it may broadcast a vector along an axis of its own choice."""
SAME_SHAPE = Trait()
"""TensorFlow's dialect declares that its operands and its result have one shape."""
BROADCASTS_SHARDING = Trait()
"""TensorFlow follows a sharding through it if the operand is as large as the result."""
REDUCTION = Trait()
REDUCES_AXES = Trait()
"""Its second operand lists the axes that it reduces."""
BATCH_NORM = Trait()
CONVOLUTION = Trait()
MATMUL = Trait()
POOLING = Trait()
VIEW = Trait()
"""Touches no element."""
DATA_MOVEMENT = Trait()
"""Only rearranges, repeats or selects elements."""
READS_ONLY_SHAPES = Trait()
FILLS_LIKE = Trait()
"""Gives a constant in the shape of its operand."""
SIZE_ARITHMETIC = Trait()
"""Is not elementwise, and its result is still hardly larger than its operands."""
NEEDS_CONSTANTS = Trait()
"""XLA may need any of its operands as a compile-time constant."""
PROMISES_CONSTANT = Trait()
"""The compiler may take its result for a constant, whatever its operand is."""
GIVES_DATA = Trait()
"""Its results come from outside the graph on each run."""
GROUPS_REPLICAS = Trait()
"""Its second operand lists the groups of replicas that exchange values."""
DATA_DEPENDENT_SIZE = Trait()
"""Only running it gives the size of its first result."""
SETS_BOUND = Trait()
"""Gives a tensor a dynamic size below its padded one."""
CREATES_LIST = Trait()
COLLECTIVE = Trait()
"""Sends its first operand to other replicas."""
OPAQUE = Trait()
"""Runs a program that the graph does not show."""

# State.
MUST_RUN = Trait()
"""TensorFlow runs it even if nothing waits for it."""
UPDATES_REFERENCE = Trait()
"""Changes the TF1 reference variables among its operands, and no other state."""
STORES = Trait()
"""Writes its second operand to a variable, or adds or subtracts it."""
OVERWRITES = Trait()
"""Replaces the whole value of the variable that is its first operand."""
SETS_UP = Trait()
"""Fills a table, starts an iterator or the TPUs, or saves or restores: TF1 runs it on its own."""
INSPECTS_HANDLE = Trait()
"""Leaves the resource behind its handle as it is, whatever else it does."""
LOOKS_UP_HANDLE = Trait()
"""Its handle looks new, and may stand for a resource that exists."""
DERIVES_HANDLE = Trait()
"""Its handle stands for a resource that can be reached only through its first operand's."""
LOCAL_STORAGE = Trait()
"""Its handle means something only on the device that made it."""
TAKES_ORDERING_TOKENS = Trait()
"""A collective whose trailing handles only order it against others."""

# The TPU's hosts and its embedding engine.
FEEDS_ONE_CORE = Trait()
"""An embedding enqueue whose `device_ordinal` attribute names the core."""
CALLS_HOST = Trait()
"""The TPU's end of a host transfer."""
FEEDS = Trait()
"""The TPU's end of its infeed or its outfeed."""
EMBEDDING_STEP = Trait()
"""Talks to the embedding engine alone, which orders such ops itself."""
ENQUEUES_EMBEDDING = Trait()

# Other dialects.
LITERAL = Trait()
"""Has no operands, and holds its value. Placement treats it as it does a Const."""
HLO = Trait()
"""XLA compiles it for any device."""
RUNS_WHOLE = Trait()
"""Its regions are a part of it, and run on its device."""
RECURRENT = Trait()
"""Overwrites the tensors that hold its state. `partitioner.ops.state` finds them."""
ANNOTATES_OPERAND = Trait()
"""Passes its operand on, and must stay with the op that makes it."""


def is_constant(value: Value) -> bool:
    return value.op is not None and value.op.kind in CONSTANT
