"""What a comparison with a lowered graph may take on trust."""

ONE_SHAPE = "The replicas of one input have one shape, unless their types differ."
PRINTED = "The text of a TPU program says what the functions that it was printed from say."
CHANNELS = (
    "Among the nodes of a flat graph, ops that use separate channels, such as two transfers with"
    " different keys, need no order."
)
PROGRAM_KEYS = (
    "An op that splits embedding minibatches has been given the key of the right program."
)
