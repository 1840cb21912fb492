"""The user's names for the variables behind a cluster's handles."""

import functools
import re

from partitioner.analysis.aliases import ANY, Aliases
from partitioner.analysis.named import Named
from partitioner.dialects import device
from partitioner.dialects.entry_points import VARIABLE_NAME, is_visible
from partitioner.ir import Argument, Function, Operation, Value

# TPUStrategy names a variable's replicated input SCOPE/VARIABLE/handle, where it is first used.
_REPLICATED = re.compile(r"(.+)/handle(?:_[0-9]+)?")


class VariableNames:
    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._known: dict[Value, str] = {}
        self._inputs: dict[Operation, dict[Value, Argument]] = {}

    @functools.cached_property
    def _has_exported_names(self) -> bool:
        entries = filter(is_visible, self._aliases.module.functions)
        return any(VARIABLE_NAME in arg.attrs for each in entries for arg in each.args)

    def of(self, handle: Value, cluster: Operation) -> str:
        """What `export` recorded, or what the trace's names tell, or else the handle's own name."""
        if handle not in self._known:
            self._known[handle] = self._find(handle, cluster)
        return self._known[handle]

    def _find(self, handle: Value, cluster: Operation) -> str:
        if handle.op is not None:
            return handle.op.origin or handle.op.attrs.string("shared_name") or handle.op.kind
        assert isinstance(handle, Argument)
        return (
            (self._has_exported_names and self._exported(handle))
            or self._traced(handle, cluster)
            or self._shared(handle)
            or handle.name
            or f"argument {handle.index}"
        )

    def _exported(self, handle: Argument) -> str:
        args = [each for each in self._aliases.variables(handle) if isinstance(each, Argument)]
        return _only({each.attrs.string(VARIABLE_NAME) for each in args} - {""})

    def _shared(self, handle: Argument) -> str:
        """A SavedModel passes its VarHandleOps down to the function that holds the cluster."""
        function = handle.owner.parent
        if isinstance(function, Function) and is_visible(function):
            return ""
        named = [each for each in self._aliases.variables(handle) if isinstance(each, Named)]
        return "" if ANY in named else _only({each.name.decode(errors="replace") for each in named})

    def _traced(self, handle: Argument, cluster: Operation) -> str:
        replicate = cluster.enclosing(device.REPLICATE)
        if replicate is None:
            return ""
        if replicate not in self._inputs:
            view = device.Replicate(replicate)
            handles = [arg for arg in replicate.body.args if arg.type.is_resource]
            self._inputs[replicate] = {view.operands_for(arg)[0]: arg for arg in handles}
        inner = self._inputs[replicate].get(handle)
        if inner is None or not (match := _REPLICATED.fullmatch(inner.name)):
            return ""
        # The op that first used the variable is in that scope.
        scopes = [user.origin[: user.origin.rfind("/") + 1] for user in inner.users]
        return match[1][max([len(s) for s in scopes if match[1].startswith(s)], default=0) :]


def _only(names: set[str]) -> str:
    return names.pop() if len(names) == 1 else ""
