"""Compiles the hot modules with mypyc, where that is possible. They also run as they are.

An editable install, or TPU_PARTITIONER_COMPILE=0, leaves them uncompiled.
"""

import os
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# What runs once for each op of a large graph. Compiling more would only slow the install.
# A subclass of a compiled class must be compiled too. A msgspec Struct or a Pass must not be, since
# it would lose its fields' types or its manual. Compiled code copies a tuple of fixed length, so
# never rely on the identity of one.
HOT = {
    "ir": "core module types builder rewrite verifier interning topological payloads",
    "dialects": "tf device",
    "ops": "traits flow verifiers",
    "formats": "bounds",
    "formats/json_graph": "reader writer attributes",
    "formats/mlir": "scanner type_parser attribute_parser op_parser reader writer attribute_text",
    "formats/graphdef": "binary_nodes body templates marks wire",
    "check": "evaluator machine memory races terms semantics effects summary control_flow compare"
    " matcher laws facts expansions graphs",
    "check/lowered": "tracer parallel leaves run ledger order programs launches actions",
    "inference": "solver propagation evaluator result handles lattice transfer",
    "analysis": "effects aliases access_index call_graph dataflow dependences",
    "cost": "boundary loops walk",
    "report": "canonical variables",
    "passes/clustering": "dependencies marker_edges tags",
    "passes/graph": "dead_nodes",
    "passes/replication": "hoister",
    "passes/resources/lifting": "usage selection forwarding cleanup",
    "passes/simplify": "simplifier liveness",
    "rewrite": "rewriter patterns regions tags",
}
DIRECT_CALLS = ["-fvisibility=hidden", "-fno-plt"]


class BuildIfPossible(build_ext):
    def run(self) -> None:
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            print(f"Installing as plain Python, since compiling failed: {error}", file=sys.stderr)
            for built in map(Path, self.get_outputs()):  # They work only all together.
                built.unlink(missing_ok=True)
            self.extensions = []


def extensions() -> list[Extension]:
    builds = not {"bdist_wheel", "build_ext"}.isdisjoint(sys.argv)
    if not builds or os.environ.get("TPU_PARTITIONER_COMPILE") == "0":
        return []
    from mypyc.build import mypycify

    # The lint step checks types with all stubs; here only the compiled modules' own matter.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    paths = [f"partitioner/{folder}/{name}.py" for folder in HOT for name in HOT[folder].split()]
    found = mypycify([*flags, *paths], opt_level="2", debug_level="0", group_name="partitioner.hot")
    if sys.platform == "linux":  # Lets the modules' calls of one another be direct, or inlined.
        for extension in found:
            extension.extra_compile_args = [*extension.extra_compile_args, *DIRECT_CALLS]
    return found


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildIfPossible})
