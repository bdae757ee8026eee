"""Whether brands are found when the user has not said."""

from citeproof import Analysis, AnalyzeRequest, Client
from citeproof.gateway.v1.gateway_pb2 import DiagnoseResponse
from citeproof_app.settings import ClientSettings
from citeproof_common.errors import AlreadyExists, CiteproofError
from citeproof_common.runtime.settings import read_environment


def finds_brands_by_default(diagnosis: DiagnoseResponse) -> bool:
    """Return whether the gateway has the models, and CITEPROOF_FIND_BRANDS has not turned the default off."""
    return diagnosis.can_find_brands and _is_default_allowed()


def should_find_brands(choice: bool | None, client: Client) -> bool:
    """Return the user's choice, or else the default. That is off if the gateway can't say."""
    if choice is not None:
        return choice
    try:
        return _is_default_allowed() and client.diagnose().can_find_brands
    except CiteproofError:
        return False


def analyze_with_choice(client: Client, request: AnalyzeRequest, choice: bool | None) -> Analysis:
    """Set a request's `find_brands` to the user's choice or else the default, and send it."""
    request.find_brands = should_find_brands(choice, client)
    try:
        return client.analyze(request)
    except AlreadyExists:
        if choice is not None:
            raise
    # The default may have changed since the same request id was first sent, as when that call fetched the models.
    request.find_brands = not request.find_brands
    return client.analyze(request)


def _is_default_allowed() -> bool:
    return ClientSettings.load(read_environment()).find_brands
