"""Every error as an RFC 9457 problem document."""

from http import HTTPStatus

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from aura.domain.inputs import describe
from aura.errors import AuraError
from aura.language.text import clean_json
from aura.messages.translation import Language, translated
from aura_services.gateway.languages import language_of
from aura_services.runtime.service import report

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_PUBLIC_EXTRAS = ("candidates", "index", "signal_detail")


# For a message that the catalogue does not know: its code, and the Russian that goes before it.
_BY_STATUS = {
    401: ("unauthenticated", "Нужно войти"),
    403: ("forbidden", "Недостаточно прав"),
    404: ("not_found", "Не найдено"),
    409: ("conflict", "Запрос противоречит текущему состоянию"),
    413: ("too_large", "Превышен допустимый размер"),
    429: ("rate_limited", "Слишком много запросов"),
    500: ("internal", "Внутренняя ошибка сервера"),
    503: ("unavailable", "Сервис временно недоступен"),
}
_INVALID = ("invalid", "Запрос не принят")


def explained(status: int, detail: str, language: Language) -> dict[str, object]:
    code, text = translated(detail, language)
    if code is None:
        code, lead = _BY_STATUS.get(status, _INVALID)
        text = f"{lead}: {text}" if language == "ru" and text == detail else text
    return {"status": status, "code": code, "detail": text}


def problem(request: Request, status: int, detail: str, **extra: object) -> JSONResponse:
    language = language_of(request)
    if "signal_detail" in extra:
        extra["signal_detail"] = translated(str(extra["signal_detail"]), language).text
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        **explained(status, detail, language),
        **extra,
    }
    headers = {**_HEADERS.get(status, {}), "Content-Language": language, "Vary": "Accept-Language"}
    return JSONResponse(clean_json(body), status, headers, "application/problem+json")


async def _as_problem(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, AuraError):
        response = problem(
            request,
            error.status,
            error.detail,
            **{k: v for k, v in error.extra.items() if k in _PUBLIC_EXTRAS},
        )
        if "retry_after" in error.extra:
            response.headers["Retry-After"] = str(error.extra["retry_after"])
        return response
    if isinstance(error, RequestValidationError):
        return problem(request, 422, describe([{**each, "loc": each["loc"][1:]} for each in error.errors()]))
    if isinstance(error, HTTPException):
        response = problem(
            request, error.status_code, f"{error.detail}: {request.method} {request.url.path[:200]}"
        )
        response.headers.update(error.headers or {})
        return response
    report("request failed", error, method=request.method)
    return problem(request, 500, "the gateway failed; its log has the cause")


def answer_with_problems(app: FastAPI) -> None:
    for kind in (AuraError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _as_problem)
