"""The page's fields, what is dropped on it, and what its errors ask for."""

import shutil

import pytest

from tests.browser.actions import download, drop, outcome, titles, upload
from tests.picture.graphs import ROOT, example

SAVED_MODEL = ROOT / "tests/models/saved_model"


def set_more(page, name, value):
    page.click("#more summary")
    page.fill(f"#more [name={name}]", value)
    page.keyboard.press("Escape")


def test_more_closes_on_escape_and_on_a_click_outside(home):
    home.click("#more summary")
    home.click("#more [name=feeds]")
    assert home.is_visible("#more div")
    home.keyboard.press("Escape")
    assert not home.is_visible("#more div")
    home.click("#more summary")
    home.click("h1")
    assert not home.is_visible("#more div")


def test_options_under_more_are_counted_and_last_for_one_graph(home):
    set_more(home, "pipeline", "symbol-dce")
    assert upload(home, example("step")) == "answer"
    assert titles(home, "#after .cluster") == []
    assert home.inner_text("#more summary") == "More (1)"
    assert home.is_disabled("#pipeline")
    assert upload(home, example("step")) == "answer"
    assert titles(home, "#after .cluster") == ["cluster step"]
    assert home.inner_text("#more summary") == "More"
    assert home.is_enabled("#pipeline")


def test_only_the_user_changes_the_slice(home):
    home.select_option("#example", "A training step")
    assert outcome(home) == "answer"
    assert home.input_value("#topology") == ""
    home.fill("#topology", "v3-8")
    home.keyboard.press("Tab")
    assert upload(home, example("step")) == "answer"
    assert home.input_value("#topology") == "v3-8"
    assert home.locator(".chip").count() == 4


def test_a_saved_model_can_be_dropped_as_a_folder_or_as_its_files(home, tmp_path):
    folder = shutil.copytree(SAVED_MODEL, tmp_path / "my_model")
    (folder / "variables").mkdir()
    (folder / "fingerprint.pb").write_bytes(b"\x08\x01")
    assert drop(home, folder) == "answer"
    assert home.inner_text("#status") == "my_model"
    assert drop(home, folder / "variables") == "failure"
    assert "variables has no saved_model.pb" in home.inner_text("#problems")
    files = [folder / name for name in ("variables", "fingerprint.pb", "saved_model.pb")]
    assert drop(home, *files) == "answer"
    assert "error" not in home.inner_text("aside").split("Legend")[0]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("signature", "nonesuch", "Set Signature (under More) to"),
        ("pipeline", "zzzzzz", "Correct Passes (under More)"),
        ("op_defs", "?", "Op definitions (under More) cannot be read"),
    ],
)
def test_an_error_names_the_field(home, name, value, words):
    set_more(home, name, value)
    assert upload(home, (SAVED_MODEL / "saved_model.pb").read_bytes()) != "answer"
    assert words in home.inner_text("#problems")


def test_a_missing_slice_is_asked_for_in_its_field(home):
    home.select_option("#pipeline", "runtime")
    assert upload(home, example("step")) == "refusal"
    assert "the field Slice" in home.inner_text("#problems")
    assert "option" not in home.inner_text("#problems")


def test_the_error_of_a_download_goes_with_the_next(home):
    upload(home, example("step"))
    home.route("**/v1/partition?*", lambda route: route.abort(), times=1)
    home.click("#download")
    home.wait_for_selector("#problems .error")
    assert download(home, "mlir")
    assert not home.is_visible("#problems")
