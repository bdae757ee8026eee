"""What the forms of analyses and monitors share: whom to ask, from where, and whom to look for."""

import re
from typing import Any

from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Analysis, Locale
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof_app.notation.arguments import own_brand, own_fields
from citeproof_app.notation.fields import Fields, fields_of, own_brand_of
from citeproof_app.web.page_request import PageRequest
from citeproof_app.web.pages.rival_rows import read_rivals
from citeproof_common.errors import invalid, message_of
from citeproof_common.text.locales import parse_locale


async def engines_of(page_request: PageRequest) -> pb.DiagnoseResponse:
    """Return the gateway's diagnosis, which lists the engines. It is empty if the call fails."""
    diagnosis = await page_request.call_optional(
        page_request.call(page_request.rpc.analyses.Diagnose, pb.DiagnoseRequest())
    )
    return diagnosis or pb.DiagnoseResponse()


def targets(page_request: PageRequest, shown: Analysis | pb.AnalyzeRequest | Monitor) -> dict[str, Any]:
    """Return a request's fields for the user's sites, brand and rivals, as they were typed into the form.

    `shown` is the record that filled the form in. A brand that the user left unchanged is taken from it and not
    read again, so that saving a form never alters what the API stored.
    """
    mine = own_brand_of(shown)
    typed = Fields(page_request.text("myBrand"), page_request.text("myDomain"), page_request.text("brandAliases"))
    if typed != fields_of(mine):
        mine = own_brand(typed)
    page_request.inputs_by_field["otherDomains"] = ("myDomain", 0)
    return {**own_fields(mine), "competitors": read_rivals(page_request, shown)}


def locales(page_request: PageRequest, name: str) -> list[Locale]:
    """Return the locales that were typed into an input, such as "ko-KR, en-US"."""
    try:
        return [parse_locale(code) for code in re.findall(r"[^\s,]+", page_request.text(name))]
    except ValueError as error:
        raise invalid(name, message_of(error)) from None
