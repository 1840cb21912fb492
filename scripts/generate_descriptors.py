#!/usr/bin/env python3
"""Writes partitioner/dialects/descriptors.binpb from an installed TensorFlow wheel.

Run it with a Python that has the wheel pinned in requirements/tensorflow.txt. The set holds the
protobuf schemas that the product reads or writes, with all that they import.
"""

import importlib
import mmap
from pathlib import Path

import tensorflow as tf
from google.protobuf import descriptor_pool
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.internal.decoder import _DecodeVarint

TARGET = Path(__file__).resolve().parent.parent / "partitioner/dialects/descriptors.binpb"
LIBRARY = Path(tf.sysconfig.get_lib()) / "libtensorflow_cc.so.2"

MODULES = [
    "tensorflow.core.protobuf.saved_model_pb2",
    "tensorflow.core.protobuf.tpu.topology_pb2",
    "tensorflow.compiler.xla.xla_data_pb2",
]
COMPILE_METADATA = "tensorflow/core/protobuf/tpu/compile_metadata.proto"
"""No Python module has this one."""


def embedded(name: str) -> FileDescriptorProto:
    """A schema as protoc embeds it in C++: its fields in rising order, starting with the name."""
    start = FileDescriptorProto(name=name).SerializeToString() + b"\x12"
    for library in (LIBRARY, LIBRARY.with_name("libtensorflow_framework.so.2")):
        with library.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        first = end = data.find(start)
        if first >= 0:
            while data[end]:
                tag, end = _DecodeVarint(data, end)
                size, end = _DecodeVarint(data, end)
                end += size if tag & 7 == 2 else 0
            return FileDescriptorProto.FromString(data[first:end])
    raise LookupError(name)


def schema(name: str) -> FileDescriptorProto:
    try:
        found = descriptor_pool.Default().FindFileByName(name)
    except KeyError:
        return embedded(name)
    return FileDescriptorProto.FromString(found.serialized_pb)


def compile_metadata() -> FileDescriptorProto:
    """With one enum as a plain integer, since the file that defines it imports 60 KB of XLA."""
    file = embedded(COMPILE_METADATA)
    file.dependency.remove("xla/xla.proto")
    for field in (field for message in file.message_type for field in message.field):
        if field.type_name.startswith(".xla.DebugOptions."):
            field.type = field.TYPE_INT32
            field.ClearField("type_name")
    return file


def main() -> None:
    files: dict[str, FileDescriptorProto] = {}

    def add(file: FileDescriptorProto) -> None:
        for name in file.dependency:
            if name not in files:
                add(schema(name))
        file.ClearField("options")
        files[file.name] = file

    for module in MODULES:
        add(schema(importlib.import_module(module).DESCRIPTOR.name))
    add(compile_metadata())
    TARGET.write_bytes(FileDescriptorSet(file=files.values()).SerializeToString())
    print(f"{len(files)} files, {TARGET.stat().st_size} bytes")


if __name__ == "__main__":
    main()
