"""The user's line for each traced node, as a GraphDef's debug info."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

from partitioner.diagnostics import SourceLine
from partitioner.formats.stacks import users_line

Lines = list[tuple[Any, Any, SourceLine]]
"""A NodeDef, its function's signature or None, and its line. Their names may still change."""


def lines_of(graph: Any, graph_def: Any) -> Lines:
    lines: Lines = []
    bodies = [(graph, graph_def.node, None)]
    for function in graph_def.library.function:
        # A function that was loaded, and not traced, has no graph.
        traced = getattr(graph._get_function(function.signature.name), "graph", None)
        if traced is not None:
            bodies.append((traced, function.node_def, function.signature))
    for traced, nodes, signature in bodies:
        ops = {op.name: op for op in traced.get_operations()}
        for node in nodes:
            stack = ops[node.name].traceback if node.name in ops else None
            frames = stack.get_user_frames() if stack else ()
            if line := users_line((each.filename, each.lineno) for each in reversed(frames)):
                lines.append((node, signature, line))
    return lines


def add_debug_info(graph_def: Any, lines: Lines, root: Path) -> None:
    """Only the user's frame is kept, so no path of an installed package gets into the bytes."""
    shorten = functools.cache(functools.partial(_relative, root=root))
    by_key = {
        f"{node.name}@{signature.name}" if signature else node.name: (shorten(line.file), line.line)
        for node, signature, line in lines
    }
    ids = {frame: index for index, frame in enumerate(sorted(set(by_key.values())))}
    files = {file: index for index, file in enumerate(sorted({file for file, _ in ids}))}
    info = graph_def.debug_info
    info.Clear()
    info.files.extend(files)
    for (file, number), index in ids.items():
        info.frames_by_id[index].file_index, info.frames_by_id[index].line = files[file], number
        info.traces_by_id[index].frame_id.append(index)
    info.name_to_trace_id.update({key: ids[frame] for key, frame in by_key.items()})


def _relative(file: str, root: Path) -> str:
    """To the root, or else to the nearest folder from which Python imports."""
    if file.startswith("<"):
        return file
    for folder in (str(root), *sorted(sys.path, key=len, reverse=True)):
        for resolve in (os.path.abspath, os.path.realpath):
            path, base = Path(resolve(file)), resolve(folder)
            if path.is_relative_to(base):
                return path.relative_to(base).as_posix().encode(errors="replace").decode()
    return file.encode(errors="replace").decode()
