"""Random numbers."""

from partitioner.ir.types import DYNAMIC
from partitioner.ops import channels, traits
from partitioner.ops.record import Effect, define
from partitioner.ops.shaping import Inferred, Site, fixed, like, spelled_by

_SHARED = channels.shared("random")


def _samples_of_each(site: Site) -> Inferred:
    """Draws a tensor of the given shape for each parameter."""
    samples, parameters = site.as_shape(0), site.shape(1)
    return None if samples is None or parameters is None else samples + parameters


def _multinomial(site: Site) -> Inferred:
    samples = site.integer(1)
    return site.ranked(0, 2)[0], DYNAMIC if samples is None else samples


def _candidates(site: Site) -> list[Inferred]:
    sampled = (site.attr("num_sampled"),)
    return [sampled, (site.ranked(0, 2)[0], site.attr("num_true")), sampled]


def _distorted_box(site: Site) -> list[Inferred]:
    return [(3,), (3,), (1, 1, 4)]


for _names, _rule in (
    (
        "AllCandidateSampler FixedUnigramCandidateSampler LearnedUnigramCandidateSampler"
        " LogUniformCandidateSampler ThreadUnsafeUnigramCandidateSampler UniformCandidateSampler",
        _candidates,
    ),
    ("SampleDistortedBoundingBox SampleDistortedBoundingBoxV2", _distorted_box),
):
    define(_names, effect=Effect.NONDETERMINISTIC, shape=_rule)
define("Multinomial", effect=Effect.NONDETERMINISTIC, shape=_multinomial)
define("RandomCrop", effect=Effect.NONDETERMINISTIC)
define(
    "NonDeterministicInts ParameterizedTruncatedNormal RiscRandomUniform TruncatedNormal",
    effect=Effect.NONDETERMINISTIC,
    shape=spelled_by(0),
)
define(
    "RandomGamma RandomPoisson RandomPoissonV2",
    effect=Effect.NONDETERMINISTIC,
    channels=_SHARED,
    shape=_samples_of_each,
)
define(
    "RandomStandardNormal RandomUniformInt",
    effect=Effect.NONDETERMINISTIC,
    channels=_SHARED,
    shape=spelled_by(0),
)
define(
    "RandomShuffle",
    traits.SAME_SHAPE,
    effect=Effect.NONDETERMINISTIC,
    channels=_SHARED,
    shape=like(0),
)
define(
    "RandomUniform",
    effect=Effect.NONDETERMINISTIC,
    channels=channels.per_op("own generator"),
    shape=spelled_by(0),
)

# These keep their state in a variable. RngReadAndSkip gives the largest state of any algorithm.
define("RngReadAndSkip", effect=Effect.WRITE, shape=fixed(3))
define("RngSkip", effect=Effect.WRITE)
define("StatefulStandardNormal", effect=Effect.WRITE, shape=spelled_by(1))
define(
    "StatefulRandomBinomial StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform"
    " StatefulUniformFullInt StatefulUniformInt",
    effect=Effect.WRITE,
    shape=spelled_by(2),
)

define("StatelessRandomGetAlg", shape=fixed())
define("StatelessRandomGetKeyCounter", effect=Effect.PER_REPLICA, shape=lambda site: [(1,), (2,)])
define(
    "StatelessRandomGetKeyCounterAlg",
    effect=Effect.PER_REPLICA,
    shape=lambda site: [(1,), (2,), ()],
)
define(
    "StatelessParameterizedTruncatedNormal StatelessRandomBinomial StatelessRandomGammaV2"
    " StatelessRandomGammaV3 StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomPoisson"
    " StatelessRandomUniform StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2"
    " StatelessRandomUniformInt StatelessRandomUniformIntV2 StatelessRandomUniformV2"
    " StatelessTruncatedNormal StatelessTruncatedNormalV2",
    shape=spelled_by(0),
)
define("StatelessMultinomial", shape=_multinomial)
define("StatelessSampleDistortedBoundingBox", shape=_distorted_box)
define("StatelessShuffle", shape=like(0))
