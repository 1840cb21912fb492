"""Writes a drawing in Graphviz's language, with every op and nothing folded."""

from partitioner.diagnostics import quote
from partitioner.picture.model import LEAVES, NONE, Item

_HEADER = """\
digraph partition {
  graph [fontname="Helvetica", fontsize=12, labeljust=l, style="rounded,filled"];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled"];
  node [color="#aab2c0", fillcolor=white];
  edge [color="#8b95a7", arrowsize=0.6];"""

# A line's colour and a fill, as on the page.
_COLOURS = {
    "replicate": ("#8a6fd1", "#f6f3fd"),
    "cluster": ("#3b7dd8", "#eaf2fd"),
    "host": ("#c98a1b", "#fdf5e4"),
    "tpu": ("#3b7dd8", "white"),
    "transfer": ("#d9590b", "#ffeadb"),
    "hoisted": ("#17805a", "#dff5ea"),
    "sunk": ("#b0428f", "#fbe6f4"),
}
_PLAIN = ("#aab2c0", "white")
_TRANSFER = f'color="{_COLOURS["transfer"][0]}", penwidth=2'
_TITLES = {"host": "host region", "region": ""}


def write_dot(items: list[Item]) -> str:
    """Nodes are numbered, so the user's names appear only inside labels."""
    children: dict[int, list[int]] = {}
    for index, item in enumerate(items):
        children.setdefault(item.parent, []).append(index)
    lines = [_HEADER]

    def write(parent: int, indent: str) -> None:
        for index in children.get(parent, ()):
            item = items[index]
            if item.role in LEAVES:
                label = _label(item.name, item.op or item.role, item.move)
                style = _style(item.move or item.tint) if item.move or item.tint else []
                lines.append(f"{indent}n{index} [{', '.join([label, *style])}];")
            else:
                title = _TITLES.get(item.role, item.role) or item.op
                label = _label(" ".join(filter(None, (title, item.name, item.note))))
                lines.append(f"{indent}subgraph cluster_{index} {{")
                lines.append(f"{indent}  {'; '.join([label, *_style(item.role)])};")
                write(index, indent + "  ")
                lines.append(f"{indent}}}")

    write(NONE, "  ")
    for index, item in enumerate(items):
        lines += [f"  n{source} -> n{index};" for source in item.inputs]
        lines += [f"  n{source} -> n{index} [style=dashed];" for source in item.controls]
        lines += [f"  n{source} -> n{index} [{_TRANSFER}];" for source in item.transfers]
    return "\n".join([*lines, "}\n"])


def _style(key: str) -> list[str]:
    line, fill = _COLOURS.get(key, _PLAIN)
    return [f'color="{line}"', f'fillcolor="{fill}"']


def _label(*rows: str) -> str:
    text = "\\n".join([_escaped(row) for row in rows if row])
    return f'label="{text}"'


def _escaped(text: str) -> str:
    """In a label Graphviz expands `\\N` and its kin, and HTML's entities."""
    printable = quote(text)[1:-1]
    return printable.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
