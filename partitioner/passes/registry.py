"""Finds the passes, and reads a pipeline's text."""

import dataclasses
import difflib
import functools
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterable, Sequence

import partitioner.passes
from partitioner.diagnostics import Finding, UsageError, quote
from partitioner.options import Options
from partitioner.passes.base import Pass
from partitioner.passes.pipelines import PIPELINES

OptionValue = bool | int | str | tuple[str, ...]

_STEP = re.compile(r"\s*([\w-]+)\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\}\s*)?(?:,|\Z)")
_NESTING = re.compile(r"\b(?:func\.func|builtin\.module)\(([^()]*)\)")
_MOST_STEPS = 200
_READ_BY_PASSES = ("shapes", "devices", "targets", "topology")


@functools.cache
def all_passes() -> dict[str, type[Pass]]:
    """Every pass by name, in alphabetical order."""
    found = {}
    for info in pkgutil.walk_packages(partitioner.passes.__path__, "partitioner.passes."):
        for member in vars(importlib.import_module(info.name)).values():
            # `isinstance` would load a lazy module, by asking for its `__class__`.
            if (
                issubclass(type(member), type)
                and issubclass(member, Pass)
                and "name" in vars(member)
            ):
                found[member.name] = member
    return dict(sorted(found.items()))


def manual_of(kind: type[Pass]) -> str:
    return inspect.getdoc(kind) or ""


def options_of(kind: type[Pass]) -> dict[str, OptionValue]:
    """The options as a pipeline spells them, with their defaults."""
    return {
        each.name.replace("_", "-"): getattr(kind, each.name) for each in dataclasses.fields(kind)
    }


def parse_pipeline(text: str) -> list[Pass]:
    """Reads `a,b{x=true y=1,2}`, where a step is a pass or a whole pipeline."""
    return list(_parse(text))


@functools.lru_cache(maxsize=256)
def _parse(text: str) -> tuple[Pass, ...]:
    for _ in range(2):  # tf-opt's `builtin.module(func.func(a))` says nothing that we need.
        text = _NESTING.sub(r"\1", text)
    passes: list[Pass] = []
    position = 0
    while position < len(text) or not text:
        step = _STEP.match(text, position)
        if step is None or len(passes) > _MOST_STEPS:
            message = f"The pipeline cannot be read from {quote(text[position:], 60)} on."
            fix = f"Write at most {_MOST_STEPS} passes, as in a,b{{x=true y=1,2}}."
            raise UsageError("bad-pipeline", message, fix)
        if step[1] in PIPELINES and step[2] is None:
            passes += [each for part in PIPELINES[step[1]] for each in _parse(part)]
        else:
            passes.append(_configure(step[1], step[2] or ""))
        position = step.end()
    return tuple(passes)


def unused_options(passes: Sequence[Pass], options: Options) -> list[Finding]:
    """A warning for each option that is given, and that only passes which do not run would read."""
    findings = []
    for name in _READ_BY_PASSES:
        if getattr(options, name) and not _reads(passes, name):
            message = f"The option `{name}` has no effect: no pass of this pipeline reads it."
            readers = ", ".join(each for each in PIPELINES if _reads(_parse(each), name))
            fix = f"Leave it out, or choose a pipeline that reads it: {readers}."
            findings.append(Finding("unused-option", message, fix, severity="warning"))
    return findings


def _reads(passes: Sequence[Pass], option: str) -> bool:
    return any(option in each.request_options for each in passes)


def _suggest(name: str, known: Iterable[str], otherwise: str) -> str:
    close = difflib.get_close_matches(name[:100], list(known), n=1)
    return f"Did you mean {quote(close[0])}?" if close else otherwise


def _configure(name: str, settings: str) -> Pass:
    kind = all_passes().get(name)
    if kind is None:
        if name in PIPELINES:
            message = f"The pipeline {quote(name)} takes no options."
            raise UsageError("bad-option", message, "List its passes, and give options to those.")
        fix = _suggest(name, [*PIPELINES, *all_passes()], "GET /v1/passes lists them.")
        raise UsageError("unknown-pass", f"No pass or pipeline is named {quote(name)}.", fix)
    defaults = options_of(kind)
    values = {}
    for setting in settings.split():
        option, has_value, text = setting.partition("=")
        if option not in defaults:
            fix = _suggest(option, defaults, f"Its options: {', '.join(defaults) or 'none'}.")
            raise UsageError("bad-option", f"{name} has no option {quote(option)}.", fix)
        value = _option_value(defaults[option], text if has_value else "true")
        if value is None:
            wanted = "true or false" if isinstance(defaults[option], bool) else "a whole number"
            message = f"The option {option} of {name} is {quote(text)}."
            raise UsageError("bad-option", message, f"Give it {wanted}.")
        values[option.replace("-", "_")] = value
    return kind(**values)


def _option_value(default: OptionValue, text: str) -> OptionValue | None:
    if isinstance(default, bool):
        return {"true": True, "1": True, "false": False, "0": False}.get(text.lower())
    if isinstance(default, int):
        return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None
    if isinstance(default, tuple):
        return tuple(each for each in text.strip("{}").split(",") if each)
    return text
