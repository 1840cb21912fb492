"""Requests that schemathesis makes from the OpenAPI description, to a service on loopback.

FUZZ_EXAMPLES sets how many each operation gets; the default is a quick slice.
"""

import os
import subprocess
import sys

from benchmarks.servers import Service

TOKEN = "a-token-for-tests"
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def test_no_request_gets_a_server_error_or_an_undescribed_answer(tmp_path):
    examples = os.environ.get("FUZZ_EXAMPLES")
    with Service(tmp_path / "service.log", workers=1, token=TOKEN) as service:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json"]
        command += ["--header", f"Authorization: Bearer {TOKEN}", "--checks", ",".join(CHECKS)]
        command += ["--phases", "examples,coverage,fuzzing" if examples else "examples,fuzzing"]
        command += ["--max-examples", examples or "15", "--seed", "1", "--request-timeout", "60"]
        command += ["--generation-database", "none", "--suppress-health-check", "all"]
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"no_proxy": "*"}, check=True)
