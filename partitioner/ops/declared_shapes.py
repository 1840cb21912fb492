"""Ops that state the shapes of their results in an attribute."""

from typing import Final

from partitioner.ops.shaping import Inferred, ShapeRule, Site

SHAPE_ATTRIBUTE: Final = {
    **dict.fromkeys(("Placeholder", "PlaceholderV2", "PlaceholderWithDefault"), "shape"),
    **dict.fromkeys(("VariableV2", "InfeedDequeue", "OutfeedDequeue"), "shape"),
    **dict.fromkeys(("InfeedDequeueTuple", "OutfeedDequeueTuple"), "shapes"),
    **dict.fromkeys(("IteratorGetNext", "IteratorGetNextSync"), "output_shapes"),
    **dict.fromkeys(("If", "While", "Case"), "output_shapes"),
}
"""The ops whose result types a GraphDef's reader takes from the attribute, before any inference."""


def declared(site: Site) -> Inferred | list[Inferred]:
    """The rule of the ops in `SHAPE_ATTRIBUTE`."""
    return _stated(site, SHAPE_ATTRIBUTE[site.kind.removeprefix("tf.")])


def declared_by(name: str) -> ShapeRule:
    """The rule of any other op with such an attribute."""
    return lambda site: _stated(site, name)


def _stated(site: Site, name: str) -> Inferred | list[Inferred]:
    if not isinstance(site.attrs.get(name), tuple):
        shape: Inferred = site.attr(name)
        return shape if name in site.attrs else None
    shapes = list(site.attr(name))
    return shapes if len(shapes) == len(site.results) else None
