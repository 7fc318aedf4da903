"""Every error as an RFC 9457 problem document."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from aura.domain.inputs import describe
from aura.errors import AuraError
from aura.language.text import clean_json
from aura_services.runtime.service import report

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_PUBLIC_EXTRAS = ("candidates", "index", "signal_detail")


def problem(status: int, detail: str, **extra: object) -> JSONResponse:
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        **extra,
    }
    return JSONResponse(clean_json(body), status, _HEADERS.get(status), "application/problem+json")


async def _as_problem(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, AuraError):
        response = problem(
            error.status, error.detail, **{k: v for k, v in error.extra.items() if k in _PUBLIC_EXTRAS}
        )
        if "retry_after" in error.extra:
            response.headers["Retry-After"] = str(error.extra["retry_after"])
        return response
    if isinstance(error, RequestValidationError):
        return problem(422, describe([{**each, "loc": each["loc"][1:]} for each in error.errors()]))
    if isinstance(error, HTTPException):
        response = problem(error.status_code, f"{error.detail}: {request.method} {request.url.path[:200]}")
        response.headers.update(error.headers or {})
        return response
    report("request failed", error, method=request.method)
    return problem(500, "the gateway failed; its log has the cause")


def answer_with_problems(app: FastAPI) -> None:
    for kind in (AuraError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _as_problem)
