from tests.with_tensorflow.draw import i32


def top_k(as_k):
    return lambda d: {"input": d.floats(d.shape(2, 2, smallest=2)), "k": as_k(d.randint(1, 2))}


def in_top_k(as_k):
    def case(d):
        shape = d.shape(2, 2)
        return {
            "predictions": d.floats(shape),
            "targets": d.integers(shape[:1], 0, 0),
            "k": as_k(1),
        }

    return case


CASES = {
    "ApproxTopK": top_k(int),
    "TopKV2": top_k(i32),
    "InTopK": in_top_k(int),
    "InTopKV2": in_top_k(i32),
}
NO_CPU_KERNEL = {"ApproxTopK": "Only XLA has it."}
