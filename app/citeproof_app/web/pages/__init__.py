"""The web app's routes and error pages. Each job's pages have a module of their own."""

from contextlib import suppress
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from citeproof_app.web.page_request import PageRequest
from citeproof_app.web.pages import (
    analyses,
    analysis_form,
    charts,
    history,
    library,
    monitor_answers,
    monitor_forms,
    monitor_list,
    monitor_runs,
    monitor_work,
    monitors,
    research,
    rival_rows,
    session,
)
from citeproof_app.web.templating import STATIC
from citeproof_common.errors import CiteproofError
from citeproof_common.messages import msg, verbatim

_STATIC_FILES = {path.name: path for path in STATIC.iterdir()}


async def _static_file(request: Request) -> Response:
    path = _STATIC_FILES.get(request.path_params["name"])
    if path is None:
        raise HTTPException(404)
    return FileResponse(path, headers={"cache-control": "max-age=31536000, immutable"})


async def _problem_page(request: Request, error: Exception) -> Response:
    """Return the page for an exception that no view handled."""
    page_request = PageRequest(request)
    with suppress(CiteproofError):
        await page_request.find_workspace()
    if not isinstance(error, HTTPException):
        return page_request.problem(CiteproofError(msg("The gateway failed. Its log says why.")))
    if error.status_code in (404, 405):  # the page's heading says all that there is to say
        return page_request.http_problem(error.status_code)
    return page_request.http_problem(error.status_code, verbatim(error.detail))


ROUTES = [
    Route("/static/{name}", _static_file),
    *session.routes,
    *analysis_form.routes,
    *analyses.routes,
    *history.routes,
    *monitor_answers.routes,
    *monitor_forms.routes,
    *monitor_list.routes,
    *monitor_runs.routes,
    *monitor_work.routes,
    *monitors.routes,
    *rival_rows.routes,
    *charts.routes,
    *research.routes,
    *library.routes,
]
HANDLERS: dict[Any, Any] = {HTTPException: _problem_page, Exception: _problem_page}
