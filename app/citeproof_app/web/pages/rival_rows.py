"""The rows of rivals in a form: showing them, reading them, and spreading a paste over them."""

from contextlib import suppress
from itertools import zip_longest

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from citeproof.gateway.v1.analysis_pb2 import Analysis, Competitor
from citeproof.gateway.v1.gateway_pb2 import AnalyzeRequest
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_app.notation.fields import Ambiguous, Fields, SeveralNames, fields_of, read_rival
from citeproof_app.notation.pasted import spread
from citeproof_app.web.page_request import PageRequest
from citeproof_common.errors import invalid
from citeproof_common.messages import join_messages, msg

# The input of each field. The first also takes whole lines, such as "Name, Other name = rival.com".
_INPUTS = {"name": "competitors", "site": "rivalSite", "other_names": "rivalAliases"}
# The field that fills each part of a request's rival.
_FIELDS_BY_PART = {"": "name", ".name": "name", ".domain": "site", ".otherDomains": "site", ".aliases": "other_names"}
_MAX_CHARACTERS = 100_000


def read_rivals(page_request: PageRequest, shown: Analysis | AnalyzeRequest | Monitor) -> list[Competitor]:
    """Return the rivals in the form. A row that still shows one of `shown` is not read again."""
    unchanged = {fields_of(rival): rival for rival in shown.competitors}
    removed = page_request.texts("removedRivals")
    rivals: list[Competitor] = []
    row_indexes: list[int] = []
    for index, row in enumerate(_typed_rows(page_request)):
        if str(index) not in removed:
            kept = unchanged.get(Fields(*map(str.strip, row)))
            in_row = _read_row(row, index) if kept is None else [kept]
            rivals += in_row
            row_indexes += [index] * len(in_row)
    for position, index in enumerate(row_indexes):
        for part, field in _FIELDS_BY_PART.items():
            page_request.inputs_by_field[f"competitors[{position}]{part}"] = (_INPUTS[field], index)
    return rivals


async def spread_row(request: Request) -> Response:
    """Return the rows that one row's pasted text makes, as JSON. rivals.js puts them in that row's place."""
    async with request.form(max_files=0, max_part_size=_MAX_CHARACTERS) as form:
        typed = Fields(*(str(form.get(name, "")) for name in _INPUTS.values()))
    if sum(map(len, typed)) > _MAX_CHARACTERS:
        return JSONResponse([])
    return JSONResponse([_tidied(row) for row in spread(typed)])


routes = [Route("/rivals/spread", spread_row, methods=["POST"])]


def _typed_rows(page_request: PageRequest) -> list[Fields]:
    columns = [page_request.texts(name) for name in _INPUTS.values()]
    if sum(len(text) for column in columns for text in column) > _MAX_CHARACTERS:
        raise invalid("competitors", msg("This is too much text for a list of rivals."))
    return [Fields(*texts) for texts in zip_longest(*columns, fillvalue="")]


def _read_row(row: Fields, index: int) -> list[Competitor]:
    try:
        return [read_rival(fields) for fields in spread(row)]
    except Ambiguous as error:
        problem = error.problem
        if isinstance(error, SeveralNames):
            advice = msg(
                "Give each rival a row of its own, or move one rival's other names to “Other names”. "
                "If it is one name, put it in double quotes."
            )
            problem = join_messages([problem, advice])
        raise invalid(f"{_INPUTS[error.field]}[{index}]", problem) from None


def _tidied(row: Fields) -> Fields:
    """Return a row with each part in its own field. An ambiguous one stays as typed, and is refused when sent."""
    with suppress(Ambiguous):
        return fields_of(read_rival(row))
    return row
