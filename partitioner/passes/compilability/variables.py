"""Variables that a step makes, and reads before anything has given them a value."""

from collections.abc import Iterator

from partitioner.analysis.dataflow import reachable
from partitioner.analysis.run_time import copies_of
from partitioner.diagnostics import Finding
from partitioner.dialects import tf
from partitioner.ir import Module, Operation, Value
from partitioner.ops import traits
from partitioner.passes.compilability.faults import Fault


def unset_variables(cluster: Operation, module: Module) -> Iterator[Fault]:
    """Only a warning, since another graph may have set a variable of that name."""
    made = cluster.body.find(tf.VAR_HANDLE)
    if not made:
        return
    namesakes: dict[str, list[Value]] = {}
    for op in module.body.find(tf.VAR_HANDLE):
        namesakes.setdefault(op.attrs.string("shared_name"), []).append(op.result)
    for op in made:
        if len(namesakes[op.attrs.string("shared_name")]) > 1:
            continue
        handles = reachable([op.result], copies_of)
        users = [u for each in handles for u in each.users if u.kind not in traits.IDENTITY]
        if users and all(each.kind == tf.READ for each in users):
            message = (
                f"The variable {op.label} is made inside the step, and {users[0].label} reads it"
                " though nothing in the graph gives it a value."
            )
            fix = "Make and initialize the variable outside the step, in the strategy's scope."
            finding = Finding("variable-unset", message, fix, [op, users[0]], "warning")
            yield Fault(users[0], finding)
