"""Compiles the hot modules with mypyc, where that is possible. They also run as they are.

An editable install, or TPU_PARTITIONER_COMPILE=0, leaves them uncompiled.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

# What runs once for each op of a large graph. Compiling more would only slow the install.
# A subclass of a compiled class must be compiled too. A msgspec Struct or a Pass must not be, since
# it would lose its fields' types or its manual. Compiled code copies a tuple of fixed length, so
# never rely on the identity of one.
HOT = {
    "ir": "core module types builder rewrite verifier interning topological payloads teardown",
    "dialects": "tf device executor saved_model",
    "ops": "traits flow verifiers calls",
    "formats": "bounds",
    "formats/json_graph": "reader writer attributes",
    "formats/mlir": "scanner type_parser attribute_parser op_parser reader writer attribute_text",
    "formats/graphdef": "binary_nodes body templates marks wire",
    "check": "evaluator machine memory races terms semantics effects summary control_flow compare"
    " matcher laws facts expansions graphs",
    "check/lowered": "tracer parallel leaves run ledger order programs launches actions",
    "inference": "solver propagation evaluator result handles lattice transfer",
    "analysis": "effects aliases access_index call_graph dataflow dependences compile_time",
    "cost": "boundary loops walk",
    "report": "canonical variables fingerprint",
    "passes/clustering": "dependencies marker_edges tags replicate_cluster",
    "passes/graph": "dead_nodes",
    "passes/host": "unsupported",
    "passes/outlining": "callees",
    "passes/replication": "hoister",
    "passes/resources/lifting": "usage selection forwarding cleanup boundary",
    "passes/simplify": "simplifier liveness no_ops named",
    "rewrite": "rewriter patterns regions tags",
}
DIRECT_CALLS = ["-fvisibility=hidden", "-fno-plt"]


class BuildIfPossible(build_ext):
    def build_extensions(self) -> None:
        """setuptools would compile the sources of one extension on one core."""
        compile_all = self.compiler.compile

        def compile_in_parallel(sources: list[str], **options: Any) -> list[str]:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                objects = pool.map(lambda source: compile_all([source], **options), sources)
                return [each for some in objects for each in some]

        self.compiler.compile = compile_in_parallel
        super().build_extensions()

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
    found = mypycify(
        [*flags, *paths],
        opt_level="2",
        debug_level="0",
        group_name="partitioner.hot",
        multi_file=True,
    )
    for extension in found:  # mypyc writes the group's headers there, and does not look for them.
        extension.include_dirs.append("build/partitioner")
    if sys.platform == "linux":  # Lets the modules' calls of one another be direct, or inlined.
        for extension in found:
            extension.extra_compile_args = [*extension.extra_compile_args, *DIRECT_CALLS]
    return found


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildIfPossible})
