"""Makes a target of the `tpu-partitioner` that is on the PATH."""

def _installed_partitioner(ctx):
    program = ctx.which("tpu-partitioner")
    if not program:
        fail("tpu-partitioner is not on the PATH. Install it, or set --@tpu_partitioner//:tool.")
    version = ctx.execute([program, "--version"])
    if version.return_code:
        fail(version.stderr)

    # The version is in the script, so that no cached result of another version is used.
    quoted = str(program).replace("'", "'\\''")
    ctx.file("run", "#!/bin/sh\n# %s\nexec '%s' \"$@\"\n" % (version.stdout.strip(), quoted))
    ctx.file("BUILD.bazel", 'exports_files(["run"])\n', executable = False)

installed_partitioner = repository_rule(
    implementation = _installed_partitioner,
    configure = True,
    environ = ["PATH"],
    local = True,
)
