"""Divides one cluster into the TPU's program and the host's, which wait for each other."""

from collections.abc import Callable, Mapping

from partitioner.dialects import tf
from partitioner.ir import Attr, Block, Builder, Operation, Value
from partitioner.ir.rewrite import post_order
from partitioner.ir.types import I1, tensor_type
from partitioner.passes.host.channel import HOST_COMPUTE, HostEnd, shape_function
from partitioner.passes.host.groups import groups_in, inputs_for, outputs_of
from partitioner.passes.host.mapping import Shards
from partitioner.passes.host.tags import is_marked, mark, on_host
from partitioner.passes.host.transferable import has_dynamic_result, is_dynamic

_BRANCH_NAMES = ("_then_func_name", "_else_func_name")
_PARALLEL_ITERATIONS = 10
"""TensorFlow's default."""


class Splitter:
    """Moves host ops from the inside out.

    A branch or a loop that holds some gets a counterpart with no results, which takes them in and
    is then itself a host op of the block around it. Ops keep their marks while they move.
    """

    def __init__(
        self,
        cluster: Operation,
        end: HostEnd,
        shards: Shards | None,
        needs_fence: Callable[[Operation], bool],
    ) -> None:
        self.cluster = cluster
        self.end = end
        self.shards = shards
        self.needs_fence = needs_fence
        """Whether a host op must wait for the TPU, and the TPU for it, even with no data."""
        self.channels = 0
        self.whole_sends: set[Operation] = set()
        """The sends of mapped ops whose results are no shards. One core's host makes them."""
        self._only_on_host = set(end.placeholders)

    def split(self, host_end: Operation) -> None:
        """Puts the host's program before `host_end`."""
        for op in post_order(self.cluster.body):
            if op.regions and any(is_marked(each) for r in op.regions for each in r.ops):
                if op.kind == tf.WHILE_REGION:
                    self._mirror_loop(op)
                else:
                    self._mirror_branches(op)
                op.attrs = op.attrs.updated({"is_stateless": False})
        self._move_all(self.cluster.body, host_end)

    def _mirror_branches(self, op: Operation) -> None:
        names = {name: op.attrs[name] for name in _BRANCH_NAMES if name in op.attrs}
        attrs = {**names, "is_stateless": False}
        mirror = Builder.before(op).create(op.kind, op.operands[:1], (), attrs)
        mark(mirror)
        for region in op.regions:
            self._move_all(region, Builder.at_end(mirror.add_region()).terminator(tf.YIELD))

    def _mirror_loop(self, loop: Operation) -> None:
        iterations = loop.attrs.integer("parallel_iterations", _PARALLEL_ITERATIONS)
        attrs = {"is_stateless": False, "parallel_iterations": iterations}
        mirror = Builder.before(loop).create(loop.kind, (), (), attrs)
        mark(mirror)
        key = f"while_condition_channel_{self.channels}"
        self.channels += 1
        condition, body = loop.regions
        goes_on = condition.terminator.operands[0]
        builder = Builder.before(condition.terminator, loop)
        builder.create("tf.XlaSendToHost", [goes_on], (), {"key": key})
        builder = Builder.at_end(mirror.add_region(), loop)
        received = self.end.receive(builder, [goes_on.type], key)
        builder.terminator(tf.YIELD, received.results)
        self._move_all(condition, received)
        self._move_all(body, Builder.at_end(mirror.add_region()).terminator(tf.YIELD))

    def _move_all(self, block: Block, anchor: Operation) -> None:
        for group in groups_in(block, self.cluster):
            self._move(group, anchor)

    def _move(self, group: list[Operation], anchor: Operation) -> None:
        """Replaces the group by one round trip, where its last op stood."""
        last, block = group[-1], group[-1].block
        on_device, on_host_side = Builder.after(last), Builder.before(anchor, last)
        outputs = outputs_of(group, self.cluster)
        with_shapes = any(is_dynamic(value.type) for value in outputs)
        inputs = [v for v in inputs_for(group, self.cluster) if v not in self._only_on_host]
        self._only_on_host.update(result for op in group for result in op.results)
        shards = self.shards if self.shards and self.shards.follow(group, inputs) else None
        is_fenced = self.shards is None and any(map(self.needs_fence, group))
        if is_fenced and not inputs:
            inputs = [_token(on_device)]
        if is_fenced and not outputs:
            outputs = [_token(on_host_side)]
        if not inputs and not outputs:
            anchor.block.extend(group, anchor)
            return

        channel = f"host_compute_channel_{self.channels}"
        send_key, receive_key = f"{channel}_args", f"{channel}_retvals"
        if len(group) == len(inputs) == 1 and last.kind == tf.IF_REGION:
            send_key = f"if_predicate_channel_{self.channels}"
        self.channels += 1
        shapes = shape_function(group, inputs, outputs) if with_shapes else ""
        attrs = {"host_mlir_module": shapes, "send_key": send_key, "recv_key": receive_key}
        returned = self._call_host(on_device, inputs, outputs, attrs, last, shards)

        received: list[Value] = []
        if inputs:
            received = self.end.receive(on_host_side, [v.type for v in inputs], send_key).results
            self._only_on_host.update(received)
            if shards is not None:
                shards.receive(received)
        anchor.block.extend(group, anchor)
        if outputs:
            send = self.end.send(on_host_side, outputs, receive_key)
            if shards is None:
                self.whole_sends.add(send)
        self._use_on_host(dict(zip(inputs, received, strict=True)), group, block)
        self._use_on_device(dict(zip(outputs, returned, strict=True)), anchor.block, with_shapes)

    def _call_host(
        self,
        builder: Builder,
        inputs: list[Value],
        outputs: list[Value],
        attrs: Mapping[str, Attr],
        op: Operation,
        shards: Shards | None,
    ) -> list[Value]:
        types = [value.type for value in outputs]
        if shards is None:
            return builder.create(HOST_COMPUTE, inputs, types, attrs).results
        inputs = [shards.cut(builder, value, op) for value in inputs]
        parts = [shards.shard_type(type, op) for type in types]
        call = builder.create(HOST_COMPUTE, inputs, parts, {**attrs, "manual_sharding": True})
        return [shards.join(builder, *each) for each in zip(call.results, types, strict=True)]

    def _use_on_host(
        self, received: dict[Value, Value], group: list[Operation], block: Block
    ) -> None:
        """The group takes what was received, and so do later host ops that need no shapes."""
        for user in [each for op in group for each in op.walk()]:
            _replace(user, received)
        static = {old: new for old, new in received.items() if not is_dynamic(old.type)}
        for user in {user: None for old in static for user in old.users}:
            if user.block is block and is_marked(user) and not has_dynamic_result(user):
                _replace(user, static)

    def _use_on_device(self, returned: dict[Value, Value], host: Block, with_shapes: bool) -> None:
        for user in {user: None for old in returned for user in old.users}:
            if host.ancestor_of(user) is None and (
                with_shapes or has_dynamic_result(user) or not on_host(user)
            ):
                _replace(user, returned)


def _replace(user: Operation, values: dict[Value, Value]) -> None:
    if not values.keys().isdisjoint(user.operands):
        user.set_operands([values.get(each, each) for each in user.operands])


def _token(builder: Builder) -> Value:
    """A value whose only use is to be waited for."""
    return builder.constant(True, tensor_type(I1, []))
