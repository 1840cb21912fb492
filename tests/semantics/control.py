"""What branches, loops and calls mean, written apart from the product's own tables."""

CALLS = ("func.call", "tf.PartitionedCall", "tf.StatefulPartitionedCall", "tf.LegacyCall")
BRANCHES = ("tf.If", "tf.IfRegion", "tf.Case", "tf.CaseRegion")
LOOPS = ("tf.While", "tf.WhileRegion")


def callee_names(op):
    keys = ("callee", "f", "then_branch", "else_branch", "cond", "body")
    symbols = op.attrs.get("branches") or [op.attrs[key] for key in keys if key in op.attrs]
    return [each.name for each in symbols]


def branch_of(op, selector):
    """If takes its first branch for anything but zero. Case takes its last if out of range."""
    if op.kind.startswith("tf.If"):
        return 0 if selector else 1
    last = len(op.regions or callee_names(op)) - 1
    return selector if 0 <= selector < last else last
