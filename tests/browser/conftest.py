"""Headless Chromium, on pages from loopback or from a file. Without it these tests are skipped."""

import shutil

import pytest

from tests.service.conftest import no_settings_from_outside, running  # noqa: F401

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Playwright keeps an event loop running, which must end before other tests start theirs.
@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or pytest.skip("There is no chromium on PATH.")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, or the page breaks its own security policy."""
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 860}) as context:
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


@pytest.fixture(scope="module")
def service(browser):
    with running() as client:
        yield client


@pytest.fixture
def home(page, service):
    page.goto(service.url)
    return page
