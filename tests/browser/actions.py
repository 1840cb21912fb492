"""What a person does on the page."""

from tests.support import as_bytes


def outcome(page):
    return page.wait_for_selector("body[data-shown]").get_attribute("data-shown")


def upload(page, source):
    file = {"name": "graph.txt", "mimeType": "text/plain", "buffer": as_bytes(source)}
    page.set_input_files("#file", file)
    return outcome(page)


def drop(page, *paths):
    """Through the browser's own drag, since a script cannot make a folder's entry."""
    page.evaluate("delete document.body.dataset.shown")
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(each) for each in paths], "dragOperationsMask": 1}
    for type in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": type, "x": 300, "y": 300, "data": data})
    return outcome(page)


def titles(page, selector):
    return page.locator(f"{selector} > title").all_text_contents()


def download(page, format):
    page.select_option("#format", format)
    with page.expect_download() as started:
        page.click("#download")
    return started.value.path().read_bytes()
