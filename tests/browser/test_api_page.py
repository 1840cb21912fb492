"""Each request on /docs, sent as the page offers it."""

import pytest

from service.forms import FORM
from service.operations import all_operations
from tests.picture.graphs import ROOT

OPERATIONS = all_operations().values()


def try_out(page, service, path):
    page.goto(f"{service.url}/docs")
    page.click(f".opblock-summary-path[data-path='{path}']")
    page.click(".try-out__btn")


def execute(page):
    page.click("button.execute")
    return page.inner_text(".live-responses-table tbody .response-col_status")


@pytest.mark.parametrize("name", [each.name for each in OPERATIONS if len(each.inputs) == 1])
def test_the_example_works(page, service, name):
    try_out(page, service, f"/v1/{name}")
    assert execute(page) == "200"


def test_a_picture_is_offered_as_a_file(page, service):
    try_out(page, service, "/v1/picture")
    execute(page)
    with page.expect_download() as started:
        page.click("text=Download file")
    assert started.value.suggested_filename == "answer.html"
    assert started.value.path().read_bytes().startswith(b"<!DOCTYPE html>")


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda each: each.name)
def test_a_form_needs_only_its_files(page, service, operation):
    try_out(page, service, f"/v1/{operation.name}")
    page.select_option(".body-param-content-type select", FORM)
    for part in operation.inputs:
        page.set_input_files(f"[data-property-name={part}] input", ROOT / "service/example.json")
    assert execute(page) == "200"


@pytest.mark.parametrize("path", ["/v1/passes", "/healthz", "/readyz"])
def test_a_request_with_no_body_works(page, service, path):
    try_out(page, service, path)
    assert execute(page) == "200"
