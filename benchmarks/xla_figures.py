"""Prints XLA's figures for a StableHLO program on standard input. `cost.py` runs it, with jax.

xla_figures.py REPLICAS CORES
"""

import json
import os
import sys

REPLICAS, CORES = map(int, sys.argv[1:])
os.environ["JAX_PLATFORMS"], os.environ["JAX_ENABLE_X64"] = "cpu", "1"
os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={REPLICAS * CORES}"

import jax  # noqa: E402
import numpy as np  # noqa: E402
from jax._src import compiler  # noqa: E402
from jax._src.interpreters import mlir  # noqa: E402
from jax._src.lib import xla_client  # noqa: E402
from jax._src.lib.mlir import ir  # noqa: E402

devices = jax.devices()
options = compiler.get_compile_options(REPLICAS, CORES, np.array(devices).reshape(REPLICAS, CORES))
options.executable_build_options.use_spmd_partitioning = CORES > 1
options.executable_build_options.use_shardy_partitioner = False
# Buffers are assigned before LLVM runs, so its effort changes no figure.
options.executable_build_options.debug_options.xla_backend_optimization_level = 0
with mlir.make_ir_context(), ir.Location.unknown():
    module = ir.Module.parse(sys.stdin.read())
    executable = compiler.backend_compile_and_load(
        devices[0].client, module, xla_client.DeviceList(tuple(devices)), options, []
    )
memory = executable.get_compiled_memory_stats()
boundary = memory.argument_size_in_bytes + memory.output_size_in_bytes - memory.alias_size_in_bytes
flops = executable.cost_analysis().get("flops", 0)
print(json.dumps({"flops": flops, "boundary": boundary, "temporary": memory.temp_size_in_bytes}))
