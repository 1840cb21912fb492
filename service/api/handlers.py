"""Turns every exception of the server, the framework's too, into a problem document."""

from collections.abc import Mapping
from http import HTTPStatus

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from partitioner.diagnostics import Diagnostic, PartitionError, quote
from service.compression import GZIP, ZSTD
from service.faults import internal_error
from service.pool import WorkerLostError
from service.problems import MEDIA_TYPE, Problem, new_problem, problem_of

_FIXES = {
    401: "Send the header `Authorization: Bearer TOKEN`, with one of the service's tokens.",
    404: "GET /openapi.json lists the paths.",
    405: "Use a method that the Allow header names.",
}


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(PartitionError)
    @app.exception_handler(WorkerLostError)
    async def refused(_: Request, error: PartitionError) -> Response:
        return error_response(error)

    @app.exception_handler(RequestValidationError)
    async def bad_parameters(_: Request, error: RequestValidationError) -> Response:
        found = [_bad_parameter(str(e["loc"][-1]), e["msg"]) for e in error.errors()]
        return problem_response(new_problem(400, "usage", found))

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> Response:
        phrase = HTTPStatus(error.status_code).phrase.lower()
        message = f"{request.method} {quote(request.scope['path'])}: {phrase}."
        fix = _FIXES.get(error.status_code, "GET /openapi.json describes the API.")
        found = error_diagnostic(phrase.replace(" ", "-"), message, fix)
        return problem_response(new_problem(error.status_code, "usage", [found]), error.headers)

    @app.exception_handler(ClientDisconnect)
    async def cut_short(_: Request, error: ClientDisconnect) -> Response:
        found = error_diagnostic("incomplete-body", "The body ended early.", "Send it again.")
        return problem_response(new_problem(400, "usage", [found]))

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> Response:
        return error_response(internal_error(error))


def _bad_parameter(name: str, complaint: str) -> Diagnostic:
    message = f"The parameter {quote(name)} has a bad value."
    return error_diagnostic("bad-option", message, f"{complaint}.")


def error_diagnostic(code: str, message: str, fix: str) -> Diagnostic:
    return Diagnostic(code, "error", message, [], fix)


def error_response(error: PartitionError) -> Response:
    return problem_response(problem_of(error))


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    extra = {503: {"Retry-After": "1"}, 408: {"Connection": "close"}}.get(problem.status, {})
    if problem.diagnostics[0].code == "unknown-content-encoding":  # RFC 9110 bars it on other 415s.
        extra = {"Accept-Encoding": f"{ZSTD}, {GZIP}"}
    body = msgspec.json.encode(problem)
    return Response(body, problem.status, {**extra, **(headers or {})}, MEDIA_TYPE)
