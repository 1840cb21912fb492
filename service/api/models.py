"""The API's small objects. Graphs are never among them: they pass through as bytes."""

import dataclasses
import functools
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model

from partitioner.passes.pipelines import PIPELINES
from partitioner.passes.registry import OptionValue, all_passes, manual_of, options_of
from service.operations import Operation

_Int64 = Annotated[int, Field(ge=-(2**63), lt=2**63)]  # What a message to a worker can hold.


def parameters_of(operation: Operation) -> type[BaseModel]:
    fields: dict[str, Any] = {
        option.name: (
            _Int64 if type(option.default) is int else type(option.default),
            Field(option.default, description=option.metadata["help"]),
        )
        for option in dataclasses.fields(operation.options)
    }
    return create_model(f"{operation.name.title()}Parameters", **fields)


class Health(BaseModel):
    status: Literal["ok"]
    version: str


class PassEntry(BaseModel):
    name: str
    description: str
    options: dict[str, OptionValue] = Field(description="Each option with its default.")


class Catalog(BaseModel):
    passes: list[PassEntry]
    pipelines: dict[str, list[str]] = Field(description="A step is a pass or another pipeline.")


@functools.cache
def build_catalog() -> Catalog:
    passes = [
        PassEntry(name=name, description=manual_of(kind), options=options_of(kind))
        for name, kind in all_passes().items()
    ]
    return Catalog(passes=passes, pipelines=PIPELINES)
