"""Bearer tokens, as the server and the client both read them."""

import re
from pathlib import Path

from partitioner.diagnostics import UsageError
from service import PREFIX

_TOKEN = re.compile(r"[!-~]+")


def read_tokens(token: str | None, file: Path | None) -> list[str]:
    """The file has a token a line; empty lines and those that start with # are skipped."""
    tokens = []
    if file is not None:
        lines = map(str.strip, file.read_text("utf-8-sig", "replace").splitlines())
        tokens = [line for line in lines if line and not line.startswith("#")]
        if not tokens:
            raise UsageError("bad-setting", "The token file has no token.", "Write one a line.")
    if token:
        tokens.append(token.strip())
    if not all(map(_TOKEN.fullmatch, tokens)):
        message = f"{PREFIX}TOKEN or the token file has a token that no header can carry."
        raise UsageError("bad-setting", message, "Use printable ASCII with no spaces.")
    return tokens
