"""Copies Graphviz's WebAssembly build and its licences into the package. It needs npm."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path

VIZ = "@viz-js/viz@3.31.0"
LICENCE_TEXTS = "spdx-license-list@6.12.0"  # The first package names its licences, and has none.
TARGET = Path(__file__).parents[1] / "partitioner/picture/static/viz"

NOTICE = f"""\
viz-global.js is the unchanged file dist/viz-global.js of the npm package {VIZ}.
It holds, as object code:

- Viz.js, under the MIT licence. Source: https://github.com/mdaines/viz-js
- Graphviz 16.1.0, under the Eclipse Public License 2.0. Source: https://graphviz.org/download/source/
- Expat 2.8.5, under the MIT licence. Source: https://libexpat.github.io
"""
MIT_HOLDERS = {
    "viz-js": "Copyright (c) Michael Daines",
    "expat": "Copyright (c) 1998-2000 Thai Open Source Software Center Ltd and Clark Cooper\n"
    "Copyright (c) Expat maintainers",
}


def files_of(package: str, *names: str) -> list[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            members = [archive.extractfile(f"package/{name}") for name in names]
            return [each.read() for each in members if each]


def main() -> None:
    (script,) = files_of(VIZ, "dist/viz-global.js")
    # The page holds the script inline, where a browser would change or stop at any of these.
    for unsafe in (b"</script", b"<!--", b"\0", b"\r"):
        assert unsafe not in script.lower(), unsafe
    licences = files_of(LICENCE_TEXTS, "licenses/MIT.json", "licenses/EPL-2.0.json")
    mit, eclipse = (json.loads(each)["licenseText"].strip() + "\n" for each in licences)
    (TARGET / "viz-global.js").write_bytes(script)
    (TARGET / "NOTICE").write_text(NOTICE, "utf-8")
    (TARGET / "LICENSE.graphviz").write_text(eclipse, "utf-8")
    for name, holders in MIT_HOLDERS.items():
        terms = mit[mit.index("Permission") :]
        (TARGET / f"LICENSE.{name}").write_text(f"{holders}\n\n{terms}", "utf-8")


if __name__ == "__main__":
    main()
