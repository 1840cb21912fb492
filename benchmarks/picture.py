"""How long a graph's picture takes to write, and to open in Chromium: `picture.py GRAPH`."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from partitioner import Options, partition
from tests.browser.conftest import FLAGS

RUNS = 5


def main(graph: Path) -> None:
    seconds: dict[str, list[float]] = {"write (CPU)": [], "open (CPU)": [], "open (wall)": []}
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        path = Path(folder, "picture.html")
        for _ in range(RUNS):
            start = time.process_time()
            path.write_bytes(partition(graph.read_bytes(), Options(format="html")).body)
            seconds["write (CPU)"].append(time.process_time() - start)
            with browser.new_context() as context:
                page = context.new_page()
                tools = context.new_cdp_session(page)
                tools.send("Performance.enable")
                start = time.perf_counter()
                page.goto(path.as_uri())
                page.wait_for_selector("body[data-shown]")
                seconds["open (wall)"].append(time.perf_counter() - start)
                metrics = tools.send("Performance.getMetrics")["metrics"]
                seconds["open (CPU)"] += [m["value"] for m in metrics if m["name"] == "ProcessTime"]
        print(f"{path.stat().st_size / 1e6:.1f} MB")
    for name, values in seconds.items():
        print(f"{name}: {statistics.median(values):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
