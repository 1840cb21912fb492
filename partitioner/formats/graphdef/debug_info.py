"""The source lines of a GraphDef's nodes. Nothing is decoded until a diagnostic asks."""

import functools
from collections.abc import Callable
from typing import Any

from partitioner.diagnostics import SourceLine
from partitioner.dialects.protos import message_class, parse_message
from partitioner.formats.graphdef.source import Source
from partitioner.formats.places import Places
from partitioner.formats.stacks import users_line

DEBUG_INFO = "tensorflow.GraphDebugInfo"


class DebugInfo:
    def __init__(self, source: Source, places: Places, beside: Callable[[], bytes]) -> None:
        """`beside` reads the file in which a SavedModel keeps its debug info."""
        self._source, self._places, self._beside = source, places, beside

    @functools.cached_property
    def _message(self) -> Any:
        """Debug info that is damaged is as good as none: the graph does not depend on it."""
        is_model = self._source.meta_graph is not None
        data = self._source.debug_info() or (self._beside() if is_model else b"")
        return parse_message(DEBUG_INFO, data) or message_class(DEBUG_INFO)()

    @functools.cached_property
    def _lists(self) -> dict[str, tuple[str, int]]:
        """The name and the index of each function, by where its nodes are."""
        functions = self._source.graph.library.function
        return {
            nodes.pointer: (functions[index].signature.name, index)
            for index, nodes in enumerate(self._source.bodies)
        }

    def line_of(self, location: int) -> SourceLine | None:
        if not self._message.files:
            return None
        pointer, _, position = (self._places.locate(location).pointer or "").rpartition("/")
        if pointer == self._source.main.pointer:
            name = self._source.main.nodes[int(position)].name
            return self._line(name) or self._line(f"{name}@")
        if pointer not in self._lists:
            return None
        function, index = self._lists[pointer]
        return self._line(f"{self._source.bodies[index].nodes[int(position)].name}@{function}")

    def _line(self, key: str) -> SourceLine | None:
        """TensorFlow has two layouts for a trace and two for its frames, the outermost first."""
        info = self._message
        trace = info.traces.get(key)
        if key in info.name_to_trace_id:
            trace = info.traces_by_id.get(info.name_to_trace_id[key])
        if trace is None:
            return None
        frames = [*trace.file_line_cols, *map(info.frames_by_id.get, trace.frame_id)]
        return users_line(
            (info.files[each.file_index], each.line)
            for each in reversed(frames)
            if each is not None and 0 <= each.file_index < len(info.files)
        )
