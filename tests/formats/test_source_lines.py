"""A diagnostic has the user's own line, from whichever input records it."""

import io
import tarfile

import pytest
from google.protobuf import json_format, text_format

import partitioner
from partitioner import SourceLine
from partitioner.dialects.protos import message_class
from partitioner.formats.graphdef import debug_info
from partitioner.formats.stacks import users_line
from service.client.files import read_input

KERAS = "/env/lib/python3.11/site-packages/keras/src/layers/layer.py"
OPS = "/env/lib/python3.11/site-packages/tensorflow/python/framework/ops.py"
OTHER = "/env/lib/python3.11/site-packages/zoo/bert.py"
X = 'name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }'
T = 'attr { key: "T" value { type: DT_FLOAT } }'
SOUND = f'node {{ {X} }} node {{ name: "y" op: "Neg" input: "x" {T} }}'
IN_MAIN = SOUND.replace('input: "x"', 'input: "nowhere"')
IN_FUNCTION = f"""{SOUND} library {{ function {{
    signature {{ name: "f" }} node_def {{ name: "y" op: "Neg" input: "nowhere" }} }} }}"""


def info(key, by_id=True):
    message = message_class("tensorflow.GraphDebugInfo")(files=["main.py", "model.py", KERAS])
    for index, line in enumerate([7, 42, 900]):
        if by_id:
            frame = message.frames_by_id[index]
            message.traces_by_id[5].frame_id.append(index)
            message.name_to_trace_id[key] = 5
        else:
            frame = message.traces[key].file_line_cols.add()
        frame.file_index, frame.line = index, line
    return message


def graph(text, recorded=None):
    return text_format.Parse(text, message_class("tensorflow.GraphDef")(debug_info=recorded))


def source(data):
    with pytest.raises(partitioner.GraphError) as caught:
        partitioner.partition(data.encode() if isinstance(data, str) else data)
    return caught.value.diagnostics[0].source


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ([OPS, KERAS, OTHER, "/usr/lib/python3.11/contextlib.py", "model.py", "main.py"], 4),
        ([OPS, "/tmp/__autograph_generated_filex.py", OTHER, "<frozen runpy>"], 2),
        ([r"C:\env\Lib\site-packages\keras\layer.py", r"C:\keras\train.py"], 1),
        ([OPS, "/home/tensorflow/lib/net.py"], 1),
        ([OPS, KERAS], None),
    ],
)
def test_the_innermost_frame_of_the_user_is_chosen(files, chosen):
    expected = None if chosen is None else SourceLine(files[chosen], 3)
    assert users_line((each, 3) for each in files) == expected


@pytest.mark.parametrize(
    "encode",
    [lambda each: each.SerializeToString(), text_format.MessageToString, json_format.MessageToJson],
)
@pytest.mark.parametrize("by_id", [True, False])
@pytest.mark.parametrize(
    ("text", "key"), [(IN_MAIN, "y"), (SOUND.replace(T, ""), "y@"), (IN_FUNCTION, "y@f")]
)
def test_a_graphdef_has_lines_in_each_encoding(text, key, by_id, encode):
    assert source(encode(graph(text, info(key, by_id)))) == SourceLine("model.py", 42)


def test_a_node_of_the_same_name_elsewhere_lends_no_line():
    assert source(graph(IN_FUNCTION, info("y")).SerializeToString()) is None


def test_damaged_debug_info_is_ignored():
    dangling = info("y")
    del dangling.files[1:]
    dangling.traces_by_id[5].frame_id.append(99)
    assert source(graph(IN_MAIN, dangling).SerializeToString()) == SourceLine("main.py", 7)
    assert source(graph(IN_MAIN).SerializeToString() + b"\x2a\x01\xff") is None


def test_nothing_is_decoded_without_a_diagnostic(monkeypatch):
    monkeypatch.delattr(debug_info, "parse_message")
    assert partitioner.partition(graph(SOUND, info("y")).SerializeToString()).warnings == []


def test_a_saved_model_has_lines_as_a_folder_and_as_an_archive(tmp_path):
    model = message_class("tensorflow.SavedModel")(saved_model_schema_version=1)
    model.meta_graphs.add(graph_def=graph(IN_FUNCTION)).meta_info_def.tags.append("serve")
    (tmp_path / "saved_model.pb").write_bytes(model.SerializeToString())
    assert source(read_input(str(tmp_path))) is None
    (tmp_path / "debug").mkdir()
    (tmp_path / "debug/saved_model_debug_info.pb").write_bytes(info("y@f").SerializeToString())
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(tmp_path, "model")
    for data in (read_input(str(tmp_path)), packed.getvalue()):
        assert source(data) == SourceLine("model.py", 42)


def mlir(location, aliases=""):
    return f"""func.func @main(%x: tensor<f32>) {{
      %y = "tf.Neg"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32> loc({location})
      return
    }}
    {aliases}"""


@pytest.mark.parametrize(
    "location",
    [
        '"model.py":42:1',
        '"y"("model.py":42:1)',
        f'callsite("{KERAS}":9:1 at callsite("model.py":42:1 at "main.py":7:1))',
        'fused["Neg:", callsite("y"("main.py":7:1) at callsite("model.py":42:1 at #deep))]',
        'callsite(fused["Neg:", "model.py":42:1] at fused["PartitionedCall:", "main.py":7:1])',
    ],
)
def test_mlir_has_lines_in_locations(location):
    deep = f'callsite("{OPS}":1:1 at ' * 40 + f'"{OPS}":1:1' + ")" * 40
    assert source(mlir(location, f"#deep = loc({deep})")) == SourceLine("model.py", 42)


def test_aliases_that_never_end_give_no_line():
    assert source(mlir("#a", "#a = loc(fused[#a, #a])")) is None


def test_export_says_what_it_needs():
    with pytest.raises(partitioner.UsageError, match="needs a concrete function"):
        partitioner.export(lambda: None)
