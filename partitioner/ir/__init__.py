"""The intermediate representation: what every reader makes and every pass changes."""

from partitioner.ir.attributes import NO_ATTRS, Attr, Attrs, attrs_of
from partitioner.ir.builder import Builder
from partitioner.ir.core import DETACHED, Argument, Block, Operation, Value
from partitioner.ir.module import Function, Module, SymbolTable
from partitioner.ir.types import Type

__all__ = [
    "DETACHED",
    "NO_ATTRS",
    "Argument",
    "Attr",
    "Attrs",
    "Block",
    "Builder",
    "Function",
    "Module",
    "Operation",
    "SymbolTable",
    "Type",
    "Value",
    "attrs_of",
]
