"""What an op does besides computing its results, as far as its kind alone tells."""

import enum
import functools
import re

from partitioner.dialects.op_table import OpInfo, op_info


class Behaviour(enum.Enum):
    PURE = enum.auto()
    """The results depend on the operands alone."""
    PER_REPLICA = enum.auto()
    """No state, but a result of its own on each replica: collectives, replica ids, feeds."""
    RANDOM = enum.auto()
    """Draws anew on each run, from a generator of its own."""
    MAKES_HANDLE = enum.auto()
    READS_HANDLES = enum.auto()
    WRITES_HANDLES = enum.auto()
    WORLD = enum.auto()
    """Acts on state that has no handle (files, feeds, the network), and on its handles."""
    UNKNOWN = enum.auto()
    """Not in the op table."""


# The registry calls some of these stateless, and the dialect calls some of them pure.
_PER_REPLICA = re.compile(
    r"AllToAll|CrossReplicaSum|CollectivePermute|CollectiveAssignGroupV2|XlaAllReduce"
    r"|XlaReduceScatter|DTensor\w+|XlaReplicaId|_TPUDeviceOrdinalPlaceholder|DeviceIndex"
    r"|TPUReplicated(Input|Output)|TPUReplicateMetadata|TPUCompilationResult|TPUDummyInput"
    r"|TPUGetLayoutOp|TPUCopyWith\w+|TPUAnnotateTensorsWithDynamicShape|XlaSparse\w+"
    r"|Placeholder(V2|WithDefault)?|StatelessRandomGetKeyCounter(Alg)?"
)
_RANDOM = re.compile(
    r"Random(Gamma|Poisson(V2)?|Shuffle|StandardNormal|Uniform(Int)?|Crop)|RiscRandomUniform"
    r"|(Parameterized)?TruncatedNormal|Multinomial|SampleDistortedBoundingBox(V2)?"
    r"|\w+CandidateSampler|Fractional(Avg|Max)Pool|NonDeterministicInts"
)
_WORLD = re.compile(
    r"ReadFile|MatchingFiles|PyFuncStateless|Debug\w+|InfeedEnqueuePrelinearizedBuffer"
    r"|XlaCustomCall(V2)?|TPUEmbeddingActivations|_XlaMerge|StoreMinibatchStatisticsInFdo"
)
_READS_HANDLES = re.compile(
    r"ReadVariableOp|ReadVariableXlaSplitND|_ReadVariablesOp|ResourceGather(Nd)?|VariableShape"
    r"|VarIsInitializedOp|LookupTable(Find|Size|Export)V2|TensorArraySizeV3"
)
_WRITES_HANDLES = re.compile(
    r"Assign\w*Variable\w+|Resource(Sparse)?Apply\w+|ResourceScatter\w+|ResourceCountUpTo"
    r"|ResourceStridedSliceAssign|DestroyResourceOp|DisableCopyOnRead|Rng(ReadAnd)?Skip"
    r"|Stateful(Random|Standard|Truncated|Uniform)\w*|LookupTable(Import|Insert|Remove)V2"
    r"|Stack(Close|Pop|Push)V2|TensorArray(Close|Concat|Gather|Read|Scatter|Split|Write)V3"
)
_MAKES_HANDLE = re.compile(r"(Mutable(Dense)?)?HashTable(OfTensors)?V2|TensorArrayV3|Iterator(V2)?")
_BY_NAME = (
    (_PER_REPLICA, Behaviour.PER_REPLICA),
    (_RANDOM, Behaviour.RANDOM),
    (_WORLD, Behaviour.WORLD),
    (_READS_HANDLES, Behaviour.READS_HANDLES),
    (_WRITES_HANDLES, Behaviour.WRITES_HANDLES),
    (_MAKES_HANDLE, Behaviour.MAKES_HANDLE),
)

# Ops that only hold, pass on or call other ops. The effect analysis adds what is inside.
_STRUCTURE = re.compile(
    r"tf_executor\..+|func\.(call|return|constant)|arith\.constant"
    r"|tf_device\.(cluster|launch|replicate|parallel_execute|return|cluster_func|launch_func)"
    r"|tf\.((Stateless)?(If|While|Case)|(If|While|Case)Region|(Stateful)?PartitionedCall"
    r"|LegacyCall|Yield)"
)


@functools.lru_cache(maxsize=4096)
def behaviour_of(kind: str) -> Behaviour:
    if _STRUCTURE.fullmatch(kind):
        return Behaviour.PURE
    info = op_info(kind)
    if info is None:
        return Behaviour.UNKNOWN
    name = kind.removeprefix("tf.")
    by_name = next((found for names, found in _BY_NAME if names.fullmatch(name)), None)
    return by_name or _from_table(info)


def _from_table(info: OpInfo) -> Behaviour:
    if info.dialect is not None and info.dialect.allocates:
        return Behaviour.MAKES_HANDLE
    # TF1's Assign and its kin change a reference, and the registry calls them stateless.
    if info.stateful or any(arg.is_ref for arg in info.inputs):
        return Behaviour.WORLD
    return Behaviour.PURE if info.dialect is None or info.dialect.pure else Behaviour.WORLD


_MUST_RUN = re.compile(
    r"tf\.(CheckNumerics|TPUCompilationResult|TPUCompileSucceededAssert|_TPUCompileMlir"
    r"|_XlaCompileMlirPlaceholderProgramKey|_InternalTestMustExecuteTrait_"
    r"|(Dynamic)?EnqueueTPUEmbedding\w+|(Load|Retrieve|(Xla)?(Recv|Send))TPUEmbedding\w+)"
)


@functools.lru_cache(maxsize=4096)
def must_run(kind: str) -> bool:
    """Whether TensorFlow runs the op even if nothing waits for it."""
    return _MUST_RUN.fullmatch(kind) is not None
