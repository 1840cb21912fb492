"""Gives the ops that passes added stories of their own, and ties them to the user's nodes."""

from collections.abc import Mapping

from partitioner.explain import Trail, made_ops
from partitioner.explain.trail import Key, key_of
from partitioner.explain.wording import tag_of
from partitioner.ir import Operation
from partitioner.picture.model import Item


class Additions:
    def __init__(self, trail: Trail, user_stories: Mapping[Key, int], first_story: int) -> None:
        self._trail, self._user_stories, self._first_story = trail, user_stories, first_story
        self.stories: list[str] = []
        self._numbers: dict[tuple[Key, str], int] = {}
        self._transfers: dict[int, list[int]] = {}
        self._programs: dict[int, str] = {}
        """For the story of a compile or an execute op, its cluster."""

    def describe(self, op: Operation, item: Item) -> bool:
        """Whether the op is an addition. If so, it loses the name that it took from a node."""
        key = key_of(op)
        source = self._trail.nodes.get(key)
        if source is not None and source.kind == op.kind:
            return False
        if op.kind in made_ops.TRANSFERS:
            ends = bool(op.operands), bool(op.results)
            item.name, text = made_ops.transfer(op.kind, *ends, source.name if source else "")
            item.story = self._story(key, text)
            if key in self._user_stories:
                self._transfers[item.story] = [self._user_stories[key]]
            return True
        if source is not None and source.has_part(op.kind):
            # A cluster with no metadata has the key of one of its nodes.
            is_part = any(each.kind == op.kind for each in self._trail.parts.get(key, ()))
            if is_part or key not in self._trail.clusters:
                return False
        elif source is None and key not in self._trail.clusters:
            return False
        cluster = self._trail.clusters.get(key, tag_of(source) if source else "")
        item.name, item.story = "", self._story(key, made_ops.purpose(op.kind, cluster))
        if op.kind in made_ops.PROGRAM_OPS:
            self._programs[item.story] = cluster
        return True

    def _story(self, key: Key, text: str) -> int:
        """The replicas' copies of an op share one."""
        if (key, text) not in self._numbers:
            self._numbers[key, text] = self._first_story + len(self.stories)
            self.stories.append(text)
        return self._numbers[key, text]

    def made_for(self, after: list[Item]) -> dict[int, list[int]]:
        """A program holds its cluster's ops, and the reads and writes that it does in place."""
        shown = {item.story for item in after}
        members: dict[str, list[int]] = {}
        for key, story in self._user_stories.items() if self._programs else ():
            parts = [e for e in self._trail.parts.get(key, ()) if e.kind not in made_ops.TRANSFERS]
            clusters = {each.site.name for each in parts if each.site.where == "cluster"}
            if parts and story not in shown:
                clusters.add(tag_of(self._trail.nodes[key]))
            for cluster in clusters:
                members.setdefault(cluster, []).append(story)
        programs = {story: members.get(cluster, []) for story, cluster in self._programs.items()}
        return self._transfers | programs
