"""Budgets for how much a change may add to the clusters' memory and arithmetic."""

from collections.abc import Sequence

from partitioner.cost.wording import in_bytes, in_flops
from partitioner.report.clusters import ClusterReport


def over_cost_budgets(
    old: Sequence[ClusterReport], new: Sequence[ClusterReport], memory: int, flops: int
) -> list[str]:
    """A sentence for each budget that is exceeded. Budgets are in percent; below 0 is no limit.

    Clusters run one after another, so the memory is the highest peak and the FLOPs are the sum.
    """
    sides = [[each.cost for each in side if each.cost] for side in (old, new)]
    peaks = [max([each.memory.peak for each in side], default=0) for side in sides]
    work = [sum(each.flops for each in side) for side in sides]
    figures = (("peak memory", peaks, memory, in_bytes), ("arithmetic", work, flops, in_flops))
    return [
        f"The change takes the {what} from {spell(was)} to {spell(now)},"
        f" and the budget is {percent}% more."
        for what, (was, now), percent, spell in figures
        if percent >= 0 and 100 * now > (100 + percent) * was
    ]
