"""Finds the diagnostic codes in Python source, without running it.

A code is a kebab-case text that reaches a parameter named `code`: as an argument, as its default,
or through a variable of the same file. Helpers are matched by name.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_CODE = re.compile(r"[a-z][a-z0-9]+(-[a-z0-9]+)*")


def find_codes(paths: Iterable[Path]) -> dict[str, Path]:
    """Each code, with the first file that has it."""
    trees = {path: list(ast.walk(ast.parse(path.read_bytes()))) for path in paths}
    positions = _code_positions([node for nodes in trees.values() for node in nodes])
    found: dict[str, Path] = {}
    for path, nodes in trees.items():
        variables = _variables(nodes)
        for value in (each for node in nodes for each in _given_codes(node, positions)):
            for text in _texts(value, variables):
                if _CODE.fullmatch(text):
                    found.setdefault(text, path)
    return dict(sorted(found.items()))


def _name(node: ast.expr) -> str:
    return getattr(node, "id", "") or getattr(node, "attr", "")


def _parameters(node: ast.AST) -> list[str]:
    """What a call of this function or class takes by position."""
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        return [each.arg for each in node.args.args if each.arg not in ("self", "cls")]
    if not isinstance(node, ast.ClassDef):
        return []
    makers = [each for each in node.body if getattr(each, "name", "") == "__init__"]
    fields = [_name(each.target) for each in node.body if isinstance(each, ast.AnnAssign)]
    return _parameters(makers[0]) if makers else fields


def _code_positions(nodes: list[ast.AST]) -> dict[str, set[int]]:
    positions: dict[str, set[int]] = {}
    for node in nodes:
        name, parameters = getattr(node, "name", ""), _parameters(node)
        if "code" in parameters and name != "__init__":
            positions.setdefault(name, set()).add(parameters.index("code"))
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    while heirs := {
        each.name: positions[_name(base)]
        for each in classes
        for base in each.bases
        if each.name not in positions and _name(base) in positions
    }:
        positions |= heirs
    return positions


def _given_codes(node: ast.AST, positions: dict[str, set[int]]) -> Iterator[ast.expr]:
    if isinstance(node, ast.Call):
        wanted = positions.get(_name(node.func), ())
        yield from (each for index, each in enumerate(node.args) if index in wanted)
        yield from (each.value for each in node.keywords if each.arg == "code")
    elif isinstance(node, ast.arguments):
        pairs = [
            *zip(node.args[::-1], node.defaults[::-1], strict=False),
            *zip(node.kwonlyargs, node.kw_defaults, strict=True),
        ]
        yield from (default for each, default in pairs if each.arg == "code" and default)


def _variables(nodes: list[ast.AST]) -> dict[str, list[ast.expr]]:
    variables: dict[str, list[ast.expr]] = {}
    for node in nodes:
        if isinstance(node, ast.Assign):
            target, value = node.targets[0], node.value
            pairs = [(target, value)]
            if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
                pairs = list(zip(target.elts, value.elts, strict=False))
            for target, value in pairs:
                variables.setdefault(_name(target), []).append(value)
    return variables


def _texts(node: ast.expr, variables: dict[str, list[ast.expr]]) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _texts(node.body, variables) + _texts(node.orelse, variables)
    if isinstance(node, ast.Name):
        return [text for each in variables.get(node.id, []) for text in _texts(each, {})]
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []
