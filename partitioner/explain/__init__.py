"""Says where each of the user's nodes went, and why."""

from partitioner.explain.explainer import Explainer, Explanation, explain_all
from partitioner.explain.trail import Trail

__all__ = ["Explainer", "Explanation", "Trail", "explain_all"]
