"""The page, used as a person uses it."""

import itertools
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from partitioner import Options, partition
from tests.browser.actions import download, outcome, titles, upload
from tests.picture.graphs import EXAMPLES, ODD_NAMES, ROOT, chain, example, layered_names
from tests.service.conftest import running
from tests.support import as_bytes


def open_file(page, folder, source):
    path = folder / "picture.html"
    path.write_bytes(partition(as_bytes(source), Options(format="html")).body)
    page.goto(path.as_uri())
    assert outcome(page) == "answer"


def test_upload_click_and_download(home):
    source = (EXAMPLES / "step.json").read_bytes()
    assert upload(home, source) == "answer"
    assert titles(home, "#after .cluster") == ["cluster step"]
    assert titles(home, "#after .hoisted") == ["weights/read"]
    home.click("#after .sunk")
    assert "sunk below the replicate" in home.inner_text("#details")
    assert titles(home, "#before .selected") == ["update"]
    assert download(home, "mlir") == partition(source, Options(format="mlir")).body
    home.locator("#after .item.cluster .handle").dispatch_event("click")
    assert "624 FLOP, peak 388 B" in home.inner_text("#details")


def test_a_dropped_file_is_drawn_again_for_another_pipeline(home):
    data = list((ROOT / "tests/models/mlp_train.pb.gz").read_bytes())
    script = """data => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(data)], "mlp.pb.gz"));
        return transfer;
    }"""
    home.dispatch_event("main", "drop", {"dataTransfer": home.evaluate_handle(script, data)})
    assert outcome(home) == "answer"
    assert titles(home, "#after .replicate") == ["replicate · 2 replicas"]
    home.select_option("#pipeline", "none")
    assert outcome(home) == "answer"
    assert titles(home, "#after .replicate") == []


def test_an_example_shows_the_mesh_and_leaves_no_slice_behind(home):
    home.get_by_role("button", name="Ops on the host").click()
    assert outcome(home) == "answer"
    assert "host region" in titles(home, "#after .host")
    assert home.locator(".chip .core").all_text_contents() == ["0", "1", *[""] * 6]
    assert upload(home, example("step")) == "answer"
    assert home.locator(".chip").count() == 0


def test_errors_are_shown_at_their_nodes(home):
    assert upload(home, example("cycle")) == "refusal"
    assert titles(home, "#before .error") == ["hidden", "hiddens", "total", "share"]
    home.locator("#problems").get_by_role("button", name="total").click()
    assert titles(home, "#before .selected") == ["total"]
    assert "cluster-cycle" in home.inner_text("#details")


def test_a_file_that_cannot_be_read_replaces_the_last_picture(home):
    upload(home, example("step"))
    assert upload(home, '{"version": 1,') == "failure"
    assert "JSON" in home.inner_text("#problems")
    assert not home.is_visible("#before")
    assert upload(home, example("step")) == "answer"
    assert not home.is_visible("#problems")


def test_a_token_is_asked_for_only_if_needed(home):
    assert not home.is_visible("#token")
    with running(token="open-sesame") as guarded:
        home.goto(guarded.url)
        assert upload(home, example("step")) == "failure"
        assert "The service needs a token." in home.inner_text("#problems")
        for wrong in ("open-barley", "сезам"):
            home.fill("#token", wrong)
            home.keyboard.press("Tab")
            assert outcome(home) == "failure"
            text = home.inner_text("#problems")
            assert "does not accept this token" in text
            assert "in the field Token" in text
        home.fill("#token", "open-sesame")
        home.keyboard.press("Tab")
        assert outcome(home) == "answer"


def test_a_large_model_opens_folded(home):
    assert upload(home, chain(layered_names())) == "answer"
    assert home.locator(".item").count() < 100
    home.locator("#after .scope", has_text="layer3/").click()
    assert titles(home, "#after .scope.open") == ["layer3/"]
    home.keyboard.press("/")
    home.keyboard.type("layer9/block20/op3")
    home.keyboard.press("ArrowDown")
    home.keyboard.press("Enter")
    for pane in ("#before", "#after"):
        assert titles(home, f"{pane} .selected") == ["layer9/block20/op30"]
        node, canvas = (home.locator(f"{pane} {e}").bounding_box() for e in (".op.selected", "svg"))
        assert 0 < node["x"] - canvas["x"] < canvas["width"]
        assert 0 < node["y"] - canvas["y"] < canvas["height"]


@pytest.mark.parametrize(
    "model",
    [
        ROOT / "tests/models/resnet50_train.mlir.gz",
        *filter(None, os.environ.get("PICTURE_MODELS", "").split(os.pathsep)),
    ],
    ids=lambda path: Path(path).name,
)
def test_a_traced_model_opens_down_to_a_sunk_write(home, model):
    assert upload(home, Path(model).read_bytes()) == "answer"
    assert home.locator(".item").count() < 120
    while not home.locator("#after .op.sunk").count():
        home.locator("#after .sunk[aria-expanded=false]").first.press("Enter")
    home.locator("#after .op.sunk").first.press("Enter")
    assert "sunk below the replicate" in home.inner_text("#details")


def test_names_stay_text_in_a_file_that_needs_no_network(page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    open_file(page, tmp_path, chain(ODD_NAMES, ODD_NAMES[1], ODD_NAMES[0]))
    assert titles(page, "#after .op.tpu") == ODD_NAMES
    for name in ODD_NAMES:
        page.fill("#search", name.split("\n")[0])
        page.keyboard.press("Enter")
        assert page.text_content("#details h2") == name
    assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
    assert requests == [page.url]
    saved = ElementTree.fromstring(download(page, "svg"))
    assert ODD_NAMES[0] in [each.text for each in saved.findall(".//{*}title")]
    assert not saved.findall(".//{*}script")


def test_graphviz_reads_names_in_dot_as_text(page, tmp_path):
    open_file(page, tmp_path, example("step"))
    dot = partition(as_bytes(chain(ODD_NAMES)), Options(format="dot")).body.decode()
    script = "async dot => (await Viz.instance()).renderString(dot, {format: 'svg'})"
    nodes = ElementTree.fromstring(page.evaluate(script, dot)).findall(".//{*}g[@class='node']")
    labels = [[row.text for row in node.findall("{*}text")] for node in nodes]
    printable = [name if name.isprintable() else repr(name)[1:-1] for name in ODD_NAMES]
    assert [rows[0] for rows in labels if rows[-1] == "tf.Relu"] == printable


def test_an_error_of_a_region_marks_its_box(home):
    cluster = '"tf_device.cluster"() ({ }) : () -> tensor<f32>'
    assert upload(home, f"func.func @main() {{ %empty = {cluster}\n return }}") == "refusal"
    assert titles(home, "#before .error") == ["cluster empty"]


@pytest.mark.parametrize("model", ["k2_fit.pb.gz", "mlp_train.pb.gz", "resnet50_train.mlir.gz"])
def test_the_first_view_shows_the_cluster_at_a_readable_size(home, model):
    home.set_viewport_size({"width": 1280, "height": 720})
    assert upload(home, (ROOT / "tests/models" / model).read_bytes()) == "answer"
    cluster = home.locator("#after .cluster[role=button]").bounding_box()
    canvas = home.locator("#after svg").bounding_box()
    for start, size in (("x", "width"), ("y", "height")):
        assert 0 <= cluster[start] - canvas[start] <= canvas[size] - cluster[size]
    for pane in ("#before", "#after"):
        assert home.locator(f"{pane} svg > g").evaluate("g => g.getCTM().a") >= 0.75
        assert home.locator(f"{pane} .item.tpu").count()
        assert home.locator(f"{pane} .size").evaluate("e => e.scrollWidth <= e.clientWidth")


def test_search_takes_several_words(home):
    upload(home, chain(layered_names(9, 2, 3)))
    home.fill("#search", " op2  LAYER7 relu")
    found = home.locator("#matches li").all_text_contents()
    assert found == [f"layer7/block{block}/op2tf.Relu" for block in (0, 1)]


def test_a_transfer_is_shown_as_one(home):
    upload(home, example("host"))
    assert sorted(titles(home, "#after .op.transfer")) == [*["TPU → host"] * 2, *["host → TPU"] * 2]
    assert home.locator("#after .edge.transfer").count() == 2
    assert home.locator("#after .edge.control").count() == 0
    home.locator("#after .op.transfer", has_text="_XlaRecvAtHost").press("Enter")
    assert "receives what the TPU sends" in home.inner_text("#details")
    assert titles(home, "#before .selected") == ["text"]


def test_a_compiled_op_leads_to_its_program_and_back(home):
    home.select_option("#pipeline", "runtime")
    home.get_by_role("button", name="Ops on the host").click()
    assert outcome(home) == "answer"
    home.locator("#before .op", has_text="Relu").press("Enter")
    assert titles(home, "#after .selected") == ["_TPUCompileMlir", "TPUExecute", "TPUExecute"]
    home.locator("#details").get_by_role("button", name="TPUExecute").first.click()
    assert "runs the compiled program of the cluster step" in home.inner_text("#details")
    assert titles(home, "#before .selected") == ["hidden", "residual"]


def test_functions_stand_one_below_another(home):
    upload(home, (ROOT / "tests/models/k2_fit.pb.gz").read_bytes())
    boxes = [each.bounding_box() for each in home.locator("#after .function[role=button]").all()]
    assert len(boxes) == 3
    for upper, lower in itertools.pairwise(sorted(boxes, key=lambda box: box["y"])):
        assert upper["y"] + upper["height"] <= lower["y"]
