"""A rule that partitions a TensorFlow graph."""

load(":settings.bzl", "TextInfo")

def _tpu_partition(ctx):
    server = ctx.attr._server[TextInfo].value
    inputs = [ctx.file.src]
    arguments = ctx.actions.args()
    arguments.add("run")
    arguments.add(ctx.outputs.out, format = "--output=%s")
    arguments.add(ctx.attr.pipeline, format = "--pipeline=%s")
    arguments.add(ctx.attr.format, format = "--format=%s")
    arguments.add(server, format = "--server=%s")
    for file, flag in ctx.attr.file_flags.items():
        files = file[DefaultInfo].files.to_list()
        inputs.extend(files)
        arguments.add_all(files, format_each = flag + "=%s")
    arguments.add_all(ctx.attr.flags)
    arguments.add("--", ctx.file.src)
    ctx.actions.run(
        executable = ctx.executable._tool,
        arguments = [arguments],
        inputs = inputs,
        outputs = [ctx.outputs.out],
        execution_requirements = {"requires-network": ""} if server else {},
        mnemonic = "TpuPartition",
        progress_message = "Partitioning %{label}",
        # The token's file is named with --action_env.
        use_default_shell_env = True,
    )

tpu_partition = rule(
    implementation = _tpu_partition,
    doc = "Runs `tpu-partitioner run` on one graph.",
    attrs = {
        "src": attr.label(doc = "The graph.", allow_single_file = True, mandatory = True),
        "out": attr.output(doc = "The result.", mandatory = True),
        "pipeline": attr.string(default = "partition"),
        "format": attr.string(default = "json"),
        "flags": attr.string_list(doc = "More flags, such as --topology=v3-8."),
        "file_flags": attr.label_keyed_string_dict(
            doc = 'Flags whose values are files, as in {"ops.pbtxt": "--op-defs"}.',
            allow_files = True,
        ),
        "_server": attr.label(default = "//:server"),
        "_tool": attr.label(default = "//:tool", allow_files = True, executable = True, cfg = "exec"),
    },
)
