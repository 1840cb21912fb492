from tests.with_tensorflow.draw import Draw, i32


def reduction(make):
    def case(d):
        shape = d.shape(smallest=d.choice([0, 1, 1]))
        axes = d.sample(range(len(shape)), d.randint(0, len(shape)))
        axes = [axis - d.choice([0, len(shape)]) for axis in axes]
        return {"input": make(d, shape), "axis": i32(axes), "keep_dims": d.chance(0.5)}

    return case


def along(data, axis):
    def case(d):
        shape = d.shape(1)
        return {data: d.floats(shape), axis: i32(d.axis(len(shape)))}

    return case


CASES = {
    "All Any": reduction(Draw.booleans),
    "Max Min Prod Sum": reduction(Draw.numbers),
    "EuclideanNorm Mean": reduction(Draw.floats),
    "ArgMax ArgMin": along("input", "dimension"),
    "Cumprod Cumsum CumulativeLogsumexp": along("x", "axis"),
    "ToBool": lambda d: {"input": d.integers(d.shape(0, 1, 0), 0, 1)},
}
