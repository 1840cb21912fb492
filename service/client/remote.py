"""Has a server do the work: asks for the result by its key, uploads if it must, and retries."""

import argparse
import contextlib
import dataclasses
import functools
import os
from collections.abc import Sequence
from urllib.parse import urlencode

import msgspec

from partitioner import __version__
from partitioner.diagnostics import Diagnostic, count, quote
from service import PREFIX
from service.client.outcomes import EXIT_OF_KIND, Exit, Outcome
from service.client.progress import Progress
from service.client.transport import NoAnswerError, Response, Transport
from service.compression import GZIP, SMALLEST_WORTH_ENCODING, ZSTD, encode
from service.forms import encode_form
from service.keys import result_key
from service.operations import Input, Operation, OptionValues
from service.problems import Problem
from service.tokens import read_tokens

_MOST_QUERY_CHARACTERS = 4000  # Proxies commonly refuse a URL over 8 KB.
_SMALLEST_WORTH_A_LOOKUP = 16_384
_COMPRESSED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd")  # How gzip and zstd files start.
_FIX = "Check --server, try again later, or pass --fallback to run here."


class _Diagnosed(msgspec.Struct):
    diagnostics: list[Diagnostic] = []


class Remote:
    def __init__(
        self,
        operation: Operation,
        options: OptionValues,
        arguments: argparse.Namespace,
        progress: Progress,
    ) -> None:
        self._operation, self._options, self._progress = operation, options, progress
        self._transport = Transport(arguments.server, arguments.timeout, arguments.jobs)
        self._retries: int = arguments.retries
        self._use_cache = not arguments.no_cache
        self._is_down = False
        self._headers = {"Accept-Encoding": f"{ZSTD}, {GZIP}"}
        if tokens := read_tokens(os.environ.get(PREFIX + "TOKEN"), arguments.token_file):
            self._headers["Authorization"] = f"Bearer {tokens[0]}"
        if arguments.no_cache:
            self._headers["Cache-Control"] = "no-store"

    def run(self, source: str, inputs: Sequence[bytes]) -> Outcome:
        try:
            response = self._ask(source, inputs)
        except NoAnswerError as error:
            self._is_down = True
            message = f"The service did not answer: {quote(str(error))}."
            return _unavailable(source, "no-answer", message)
        self._is_down = False
        return self._interpret(source, response)

    def _ask(self, source: str, inputs: Sequence[bytes]) -> Response:
        def exchange(path: str, headers: dict[str, str], body: bytes | None = None) -> Response:
            # Once one input has found the service unreachable, the others do not each wait for it.
            retries = 0 if self._is_down else self._retries
            show = functools.partial(self._progress.show, source)
            return self._transport.exchange(path, headers, body, retries, show)

        name = self._operation.name
        defaults = dataclasses.asdict(self._operation.options())
        query, (body, content_type) = self._request(defaults, inputs)
        if self._use_cache and len(body) >= _SMALLEST_WORTH_A_LOOKUP:
            key = result_key(name, defaults | query, content_type, [body])
            found = exchange(f"/v1/results/{key}", self._headers)
            if found.status in (200, 401):
                return found
        headers = {**self._headers, "Content-Type": content_type}
        if len(body) >= SMALLEST_WORTH_ENCODING and not body.startswith(_COMPRESSED):
            body, headers["Content-Encoding"] = encode(body, ZSTD), ZSTD
        return exchange(f"/v1/{name}?{urlencode(query)}", headers, body)

    def _request(
        self, defaults: OptionValues, inputs: Sequence[bytes]
    ) -> tuple[OptionValues, Input]:
        """The query and the body. That is a form only if a plain one cannot do."""
        query = {name: value for name, value in self._options.items() if value != defaults[name]}
        parts = dict(zip(self._operation.inputs, inputs, strict=True))
        if len(urlencode(query)) > _MOST_QUERY_CHARACTERS:
            parts |= {name: text.encode() for name, text in query.items() if isinstance(text, str)}
            query = {name: value for name, value in query.items() if name not in parts}
        if len(parts) > 1:
            return query, encode_form(parts)
        return query, Input(inputs[0], "application/octet-stream")

    def _interpret(self, source: str, response: Response) -> Outcome:
        version = response.headers.get("Partitioner-Version")
        if version not in (None, __version__):
            message = f"The service has version {quote(version)}, and this command {__version__}."
            fix = "Use one version for both, or pass --fallback to run here."
            return _unavailable(source, "version-mismatch", message, fix)
        with contextlib.suppress(msgspec.DecodeError, ValueError):
            if version and response.status == 200:
                return Outcome(source, Exit.OK, self._warnings(response), response.body)
            problem = msgspec.json.decode(response.body, type=Problem)
            if problem.diagnostics:
                return Outcome(source, EXIT_OF_KIND[problem.kind], problem.diagnostics)
        message = f"The answer, with status {response.status}, is not one of tpu-partitioner."
        outcome = _unavailable(source, "foreign-answer", message)
        return outcome._replace(code=Exit.BAD_USAGE) if response.status in (401, 403) else outcome

    def _warnings(self, response: Response) -> list[Diagnostic]:
        if self._options.get("format") == "json":
            return msgspec.json.decode(response.body, type=_Diagnosed).diagnostics
        listed = response.headers.get("Partitioner-Warnings", "[]")
        warnings = msgspec.json.decode(listed, type=list[Diagnostic])
        if more := int(response.headers.get("Partitioner-Warning-Count", 0)) - len(warnings):
            message = f"The answer had no room for {count(more, 'more warning')}."
            fix = "Use --format json to see them all."
            warnings.append(Diagnostic("more-warnings", "warning", message, [], fix))
        return warnings


def _unavailable(source: str, code: str, message: str, fix: str = _FIX) -> Outcome:
    return Outcome(source, Exit.UNAVAILABLE, [Diagnostic(code, "error", message, [], fix)])
