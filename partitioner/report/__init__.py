"""What the answer says about the graph that it holds."""

from partitioner.report.summary import Report, Reporter

__all__ = ["Report", "Reporter"]
