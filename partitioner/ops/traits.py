"""What passes ask of ops, as in `op.kind in traits.ELEMENTWISE` or `block.find(*traits.CALL)`."""

from typing import Final, TypeAlias

from partitioner.ir import Value

Trait: TypeAlias = set[str]
"""The kinds of op that have a property. Only `define` adds to it."""

# Calls and control flow. `partitioner.ops.calls` and `partitioner.ops.flow` follow their values.
CALLER: Final[Trait] = set()
"""Runs functions on its operands: a call, or a branch or a loop in functional form."""
CALL: Final[Trait] = set()
"""Runs one function once."""
PARTITIONED_CALL: Final[Trait] = set()
"""A call whose callee TensorFlow may spread over devices, or compile as a whole."""
IF: Final[Trait] = set()
CASE: Final[Trait] = set()
WHILE: Final[Trait] = set()
STATELESS_CALLER: Final[Trait] = set()
"""Promises that its callees have no effects."""
CONTROL_REGIONS: Final[Trait] = set()
"""A branch or a loop in region form."""
RETURNS_REGION: Final[Trait] = set()
"""Runs one of its regions once, and its results are what that region returns."""
TRANSPARENT: Final[Trait] = set()
"""Has no effect but those of the ops in its regions."""
TERMINATOR: Final[Trait] = set()
GUIDES_PASSES: Final[Trait] = set()
"""Later passes read it even if no op uses its results."""

# Values that are known, or only passed on.
CONSTANT: Final[Trait] = set()
PLACEHOLDER: Final[Trait] = set()
"""Fails unless it is fed."""
IDENTITY: Final[Trait] = set()
"""Result i is operand i."""
FORWARDS_HANDLES: Final[Trait] = set()
"""A handle among its results is one of the handles among its operands."""
BOUNDARY_MARKER: Final[Trait] = set()
"""Marks an input or an output of a cluster's replicas or cores, and has no kernel."""

# Computation.
ELEMENTWISE: Final[Trait] = set()
"""Each element of the result depends only on the operands' elements there, after broadcasting."""
ALONG_AXIS: Final[Trait] = set()
"""Elementwise, except that it may broadcast a vector along an axis of its own choice."""
SAME_SHAPE: Final[Trait] = set()
"""TensorFlow's dialect declares that its operands and its result have one shape."""
BROADCASTS_SHARDING: Final[Trait] = set()
"""TensorFlow follows a sharding through it if the operand is as large as the result."""
REDUCTION: Final[Trait] = set()
REDUCES_AXES: Final[Trait] = set()
"""Its second operand lists the axes that it reduces."""
BATCH_NORM: Final[Trait] = set()
CONVOLUTION: Final[Trait] = set()
MATMUL: Final[Trait] = set()
POOLING: Final[Trait] = set()
VIEW: Final[Trait] = set()
"""Touches no element."""
DATA_MOVEMENT: Final[Trait] = set()
"""Only rearranges, repeats or selects elements."""
READS_ONLY_SHAPES: Final[Trait] = set()
FILLS_LIKE: Final[Trait] = set()
"""Gives a constant in the shape of its operand."""
SIZE_ARITHMETIC: Final[Trait] = set()
"""Is not elementwise, and its result is still hardly larger than its operands."""
NEEDS_CONSTANTS: Final[Trait] = set()
"""XLA may need any of its operands as a compile-time constant."""
PROMISES_CONSTANT: Final[Trait] = set()
"""The compiler may take its result for a constant, whatever its operand is."""
GIVES_DATA: Final[Trait] = set()
"""Its results come from outside the graph on each run."""
GROUPS_REPLICAS: Final[Trait] = set()
"""Its second operand lists the groups of replicas that exchange values."""
DATA_DEPENDENT_SIZE: Final[Trait] = set()
"""Only running it gives the size of its first result."""
SETS_BOUND: Final[Trait] = set()
"""Gives a tensor a dynamic size below its padded one."""
CREATES_LIST: Final[Trait] = set()
COLLECTIVE: Final[Trait] = set()
"""Sends its first operand to other replicas."""
OPAQUE: Final[Trait] = set()
"""Runs a program that the graph does not show."""

# State.
MUST_RUN: Final[Trait] = set()
"""TensorFlow runs it even if nothing waits for it."""
UPDATES_REFERENCE: Final[Trait] = set()
"""Changes the TF1 reference variables among its operands, and no other state."""
STORES: Final[Trait] = set()
"""Writes its second operand to a variable, or adds or subtracts it."""
OVERWRITES: Final[Trait] = set()
"""Replaces the whole value of the variable that is its first operand."""
SETS_UP: Final[Trait] = set()
"""Fills a table, starts an iterator or the TPUs, or saves or restores: TF1 runs it on its own."""
INSPECTS_HANDLE: Final[Trait] = set()
"""Leaves the resource behind its handle as it is, whatever else it does."""
LOOKS_UP_HANDLE: Final[Trait] = set()
"""Its handle looks new, and may stand for a resource that exists."""
DERIVES_HANDLE: Final[Trait] = set()
"""Its handle stands for a resource that can be reached only through its first operand's."""
LOCAL_STORAGE: Final[Trait] = set()
"""Its handle means something only on the device that made it."""
TAKES_ORDERING_TOKENS: Final[Trait] = set()
"""A collective whose trailing handles only order it against others."""

# The TPU's hosts and its embedding engine.
FEEDS_ONE_CORE: Final[Trait] = set()
"""An embedding enqueue whose `device_ordinal` attribute names the core."""
CALLS_HOST: Final[Trait] = set()
"""The TPU's end of a host transfer."""
FEEDS: Final[Trait] = set()
"""The TPU's end of its infeed or its outfeed."""
EMBEDDING_STEP: Final[Trait] = set()
"""Talks to the embedding engine alone, which orders such ops itself."""
ENQUEUES_EMBEDDING: Final[Trait] = set()

# Other dialects.
LITERAL: Final[Trait] = set()
"""Has no operands, and holds its value. Placement treats it as it does a Const."""
HLO: Final[Trait] = set()
"""XLA compiles it for any device."""
RUNS_WHOLE: Final[Trait] = set()
"""Its regions are a part of it, and run on its device."""
RECURRENT: Final[Trait] = set()
"""Overwrites the tensors that hold its state. `partitioner.ops.state` finds them."""
ANNOTATES_OPERAND: Final[Trait] = set()
"""Passes its operand on, and must stay with the op that makes it."""


def is_constant(value: Value) -> bool:
    return value.op is not None and value.op.kind in CONSTANT
