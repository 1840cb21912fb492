"""Puts the page together: one file that holds its scripts, its style and its data."""

import base64
import functools
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path
from string import Template

_STATIC = Path(__file__).parent / "static"
_VIEWER = ("model.js", "layout.js", "pane.js", "sidebar.js", "search.js", "viewer.js")
_LICENCES = ("NOTICE", "LICENSE.viz-js", "LICENSE.expat", "LICENSE.graphviz")

EXAMPLES = {
    "A training step": "step.json",
    "Ops on the host": "host.json",
    "A graph that is refused": "cycle.json",
}
EXAMPLE_TOPOLOGY = "v3-8"


def standalone_page(view: str) -> str:
    """Shows a `View`, given as JSON. It can reach no network."""
    return _page(f'{{"view":{view}}}', is_served=False)


def service_page(pipelines: Sequence[str], formats: Sequence[str], needs_token: bool) -> str:
    """Takes a graph from its user, and sends it to the service that it came from."""
    service = {
        "pipelines": pipelines,
        "formats": formats,
        "needsToken": needs_token,
        "examples": {title: _read(f"examples/{name}") for title, name in EXAMPLES.items()},
        "exampleTopology": EXAMPLE_TOPOLOGY,
    }
    return _page(json.dumps({"service": service}), is_served=True)


@functools.cache
def security_policy(is_served: bool) -> str:
    """Only the page's own scripts and style run, known by their hashes."""
    scripts = f"{_hash(_read('viz/viz-global.js'))} {_hash(_script(is_served))}"
    rules = [
        "default-src 'none'",
        f"script-src {scripts} 'wasm-unsafe-eval'",
        f"style-src {_hash(_read('page.css'))}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    ]
    return "; ".join([*rules, "connect-src 'self'"] if is_served else rules)


def _page(data: str, is_served: bool) -> str:
    return Template(_read("page.html")).substitute(
        policy=security_policy(is_served),
        style=_read("page.css"),
        # In JSON a `<` can only be inside a string. Without any, nothing can end the element.
        data=data.replace("<", "\\u003c"),
        graphviz=_read("viz/viz-global.js"),
        script=_script(is_served),
        licences=html.escape("\n\n".join(_read(f"viz/{name}") for name in _LICENCES)),
    )


def _script(is_served: bool) -> str:
    names = (*_VIEWER, "fields.js", "upload.js") if is_served else _VIEWER
    return "\n".join(['"use strict";', *map(_read, names)])


@functools.cache
def _read(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
