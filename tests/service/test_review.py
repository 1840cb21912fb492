"""The command's diagnostics on the terminal, as JSON and as SARIF."""

import json

import pytest

from tests.service.support import EXAMPLE, cli

BAD = """func.func @main(%x: tensor<f32>) {
  %y = "tf.Neg"(%x, %x) : (tensor<f32>, tensor<f32>) -> tensor<f32> LOCATION
  return
}"""


@pytest.mark.parametrize("is_remote", [False, True])
def test_each_form_has_the_users_line_or_else_the_place(tmp_path, client, is_remote):
    traced, typed = tmp_path / "traced.mlir", tmp_path / "typed.mlir"
    traced.write_text(BAD.replace("LOCATION", 'loc("y"("my nets/model.py":42:1))'))
    typed.write_text(BAD.replace("LOCATION", ""))
    flags = ["--diagnostics-json", "-", "--diagnostics-sarif", tmp_path / "log", "--jobs", "1"]
    flags += ["--server", str(client.base_url)] * is_remote
    code, output, errors = cli("run", traced, typed, EXAMPLE, "--output-dir", tmp_path, *flags)
    assert code == 1
    assert errors.startswith("my nets/model.py:42: error: ")
    assert f"\n  in: {traced}:2:3\n" in errors
    first, second = json.loads(output)["diagnostics"]
    assert (first["input"], first["source"]) == (
        str(traced),
        {"file": "my nets/model.py", "line": 42},
    )
    assert "source" not in second
    (run,) = json.loads((tmp_path / "log").read_text())["runs"]
    assert run["tool"]["driver"]["rules"] == [{"id": first["code"]}]
    assert [each["locations"][0]["physicalLocation"] for each in run["results"]] == [
        {"artifactLocation": {"uri": "my%20nets/model.py"}, "region": {"startLine": 42}},
        {"artifactLocation": {"uri": typed.as_uri()}, "region": {"startLine": 2, "startColumn": 3}},
    ]


def test_a_run_that_could_not_read_its_input_is_no_success(tmp_path):
    flags = ["-o", tmp_path / "out", "--diagnostics-sarif", "-"]
    code, output, _ = cli("run", tmp_path / "missing", *flags)
    (run,) = json.loads(output)["runs"]
    assert (code, run["invocations"]) == (3, [{"executionSuccessful": False}])


def test_diagnostics_replace_neither_an_input_nor_the_result(tmp_path):
    source = tmp_path / "in.json"
    source.write_bytes(EXAMPLE.read_bytes())
    for target in (source, "-"):
        assert cli("run", source, "--diagnostics-json", target)[:2] == (2, b"")
    assert source.read_bytes() == EXAMPLE.read_bytes()
