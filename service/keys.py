"""The name of a result. The client and the server must work it out alike."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable

import msgspec

from partitioner import __version__
from service.compression import Bytes
from service.forms import FORM, is_form, read_form
from service.operations import OptionValues


def result_key(
    operation: str,
    options: OptionValues,
    content_type: str,
    content: Iterable[Bytes],
    parameters: Collection[str] = (),
) -> str:
    """`options` has every option, defaults too. `content` is the body without its encoding."""
    if is_form(content_type):
        content_type, content = FORM, [_form_summary(content_type, content, parameters)]
    head = msgspec.json.encode([__version__, operation, content_type, options], order="sorted")
    digest = hashlib.sha256(head + b"\n")
    for piece in content:
        digest.update(piece)
    return digest.hexdigest()


def _form_summary(
    content_type: str, content: Iterable[Bytes], parameters: Collection[str]
) -> bytes:
    """All that a worker reads of a form: not its boundary, its order or its files' names."""
    digests: defaultdict[tuple[str, str], hashlib._Hash] = defaultdict(hashlib.sha256)
    for head, piece in read_form(content_type, content, parameters):
        digests[head].update(piece)
    return msgspec.json.encode([[*head, digests[head].hexdigest()] for head in sorted(digests)])
