"""Random numbers."""

from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define

define(
    "AllCandidateSampler FixedUnigramCandidateSampler LearnedUnigramCandidateSampler"
    " LogUniformCandidateSampler Multinomial NonDeterministicInts ParameterizedTruncatedNormal"
    " RandomCrop RiscRandomUniform SampleDistortedBoundingBox SampleDistortedBoundingBoxV2"
    " ThreadUnsafeUnigramCandidateSampler TruncatedNormal UniformCandidateSampler",
    effect=Effect.NONDETERMINISTIC,
)
define(
    "RandomGamma RandomPoisson RandomPoissonV2 RandomStandardNormal RandomUniformInt",
    effect=Effect.NONDETERMINISTIC,
    channels=channels.shared("random"),
)
define(
    "RandomShuffle",
    traits.SAME_SHAPE,
    effect=Effect.NONDETERMINISTIC,
    channels=channels.shared("random"),
)
define("RandomUniform", effect=Effect.NONDETERMINISTIC, channels=channels.per_op("own generator"))
define(
    "RngReadAndSkip RngSkip StatefulRandomBinomial StatefulStandardNormal"
    " StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt"
    " StatefulUniformInt",
    effect=Effect.WRITE,
)
define("StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg", effect=Effect.PER_REPLICA)
