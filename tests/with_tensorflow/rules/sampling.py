import numpy as np

from tests.with_tensorflow.cases import Cases, ones, sizes
from tests.with_tensorflow.draw import i32

CASES = Cases()


@CASES.of("RandomStandardNormal RandomUniform TruncatedNormal RandomUniformInt RandomGamma")
def random(d, op):
    shape = i32(sizes(d, d.randint(0, 3)))
    if op == "RandomGamma":
        return [shape, ones(*sizes(d, d.randint(0, 2)))], {}
    return ([shape, i32(0), i32(5)], {}) if "Int" in op else ([shape], {"dtype": np.float32})


@CASES.of(
    "StatelessRandomNormal StatelessRandomNormalV2 StatelessRandomUniform StatelessRandomUniformV2"
    " StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2 StatelessRandomUniformInt"
    " StatelessRandomUniformIntV2 StatelessTruncatedNormal StatelessTruncatedNormalV2"
)
def stateless_random(d, op):
    counted = [ones(1, dtype=np.uint64), ones(2, dtype=np.uint64), i32(1)]
    bounds = [i32(0), i32(5)] if "UniformInt" in op else []
    seed = counted if "V2" in op else [i32([1, 2])]
    return [i32(sizes(d, d.randint(0, 3))), *seed, *bounds], {}


@CASES.of("ParameterizedTruncatedNormal StatelessParameterizedTruncatedNormal")
def parameterized(d, op):
    seed = [i32([1, 2])] if "Stateless" in op else []
    return [i32(sizes(d, 2)), *seed, ones(), ones(), ones() * 0, ones() * 2], {}


@CASES.of("StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg")
def key_and_counter(d, op):
    return [i32(sizes(d, 2))], {}


@CASES.of("Multinomial StatelessMultinomial")
def multinomial(d, op):
    seed = [i32([1, 2])] if "Stateless" in op else []
    return [ones(*sizes(d, 2)), i32(d.randint(1, 4)), *seed], {}
