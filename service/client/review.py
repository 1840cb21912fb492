"""Diagnostics as files for other tools: JSON, and SARIF 2.1.0 for code review."""

from collections.abc import Sequence
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

import msgspec

from partitioner import __version__
from partitioner.diagnostics import Diagnostic
from service.client.outcomes import PROGRAM, Exit, Outcome

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_FAILED_TO_RUN = (Exit.BAD_USAGE, Exit.SYSTEM, Exit.INTERNAL, Exit.UNAVAILABLE)


def as_json(outcomes: Sequence[Outcome]) -> bytes:
    listed = [
        {"input": _text(outcome.source), **msgspec.to_builtins(each)}
        for outcome in outcomes
        for each in outcome.diagnostics
    ]
    return _encode({"diagnostics": listed})


def as_sarif(outcomes: Sequence[Outcome]) -> bytes:
    results = [_result(outcome, each) for outcome in outcomes for each in outcome.diagnostics]
    rules = [{"id": code} for code in sorted({each["ruleId"] for each in results})]
    has_run = not any(each.code in _FAILED_TO_RUN for each in outcomes)
    run = {
        "tool": {"driver": {"name": PROGRAM, "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": has_run}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return _encode({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _result(outcome: Outcome, diagnostic: Diagnostic) -> dict[str, Any]:
    text = f"{diagnostic.message}\nFix: {diagnostic.fix}" if diagnostic.fix else diagnostic.message
    location: dict[str, Any] = {}
    if physical := _physical_location(outcome, diagnostic):
        location["physicalLocation"] = physical
    if diagnostic.nodes:
        nodes = dict.fromkeys(diagnostic.nodes)
        location["logicalLocations"] = [{"fullyQualifiedName": each} for each in nodes]
    return {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        # SARIF reads `[text](target)` as a link, and a node's name must not make one.
        "message": {"text": _text(text).replace("](", "] (")},
        "locations": [location] if location else [],
        "properties": {"input": _text(outcome.source)},
    }


def _physical_location(outcome: Outcome, diagnostic: Diagnostic) -> dict[str, Any]:
    if source := diagnostic.source:
        return {"artifactLocation": _artifact(source.file), "region": {"startLine": source.line}}
    if not outcome.file:
        return {}
    found = {"artifactLocation": _artifact(outcome.file)}
    place = diagnostic.place
    if place is None or not place.line:
        return found
    return {**found, "region": {"startLine": place.line, "startColumn": place.column or 1}}


def _artifact(file: str) -> dict[str, str]:
    """A graph may have been traced on another system than this one."""
    for path in (PurePosixPath(file), PureWindowsPath(file)):
        if path.is_absolute():
            return {"uri": path.as_uri()}
    return {"uri": quote(file, errors="surrogateescape")}


def _text(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def _encode(document: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(document)) + b"\n"
