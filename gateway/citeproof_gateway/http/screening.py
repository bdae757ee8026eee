"""What every HTTP request has to pass first, and the headers that every response gets."""

import ipaddress
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from citeproof_gateway.http.json_api import MAX_JSON_BYTES, PREFIXES
from citeproof_gateway.limits import MAX_MESSAGE_BYTES
from citeproof_gateway.web.visit import Visit

_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}
_CODES = {
    403: "permission_denied",
    405: "unimplemented",
    413: "resource_exhausted",
    415: "invalid_argument",
    421: "permission_denied",
}


class Screening:
    def __init__(self, app: ASGIApp, hosts: Collection[str], origins: Collection[str]) -> None:
        """`origins` may call the JSON routes from a browser."""
        self._app = app
        self._hosts = {"localhost", *hosts}
        self._origins = origins

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, is_api, received = Request(scope), scope["path"].startswith(PREFIXES), 0
        limit = MAX_JSON_BYTES if is_api else MAX_MESSAGE_BYTES
        too_large = (413, f"the request is larger than {limit // 2**20} MiB")

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            if received <= limit:
                await send(message)

        async def receive_bounded() -> Message:
            """For a body that did not say its length."""
            nonlocal received
            message = await receive()
            if received <= limit < (size := received + len(message.get("body", b""))):
                await _refusal(request, *too_large, is_api=is_api)(scope, receive, send_guarded)
            received = size
            return message if received <= limit else {"type": "http.disconnect"}

        refusal = (
            too_large if int(request.headers.get("content-length") or 0) > limit else self._problem(request, is_api)
        )
        await (_refusal(request, *refusal, is_api=is_api) if refusal else self._app)(
            scope, receive_bounded, send_guarded
        )

    def _problem(self, request: Request, is_api: bool) -> tuple[int, str] | None:
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        if request.scope["path"] != "/healthz" and not self._is_ours(host):
            return 421, "this server does not go by that name; add it to CITEPROOF_HTTP_HOSTS"
        if is_api and request.method not in ("POST", "OPTIONS"):
            return 405, "the method must be POST"
        if request.method in ("GET", "HEAD", "OPTIONS"):
            return None
        site = request.headers.get("sec-fetch-site")
        is_own = site in ("same-origin", "none") if site else origin in (None, f"http://{host}", f"https://{host}")
        if not (is_own or (is_api and origin in self._origins)):
            return 403, "a page of another site may not post here" + "; see CITEPROOF_CORS_ORIGINS" * is_api
        if is_api and request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return 415, "the content type must be application/json"
        return None

    def _is_ours(self, host: str) -> bool:
        """A stranger's name can be pointed at this machine. An address can't."""
        with suppress(ValueError):
            name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
            return "@" not in host and (name in self._hosts or bool(ipaddress.ip_address(name)))
        return False


def _refusal(request: Request, status: int, message: str, *, is_api: bool) -> Response:
    if not is_api:
        return Visit(request).problem(status, message)
    return JSONResponse(
        {"error": message}
        if request.scope["path"].startswith("/v1/")
        else {"code": _CODES[status], "message": message},
        status,
    )
