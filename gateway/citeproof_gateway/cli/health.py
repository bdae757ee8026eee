"""`citeproof health`: asking one running service whether it is serving."""

import http.client
from contextlib import closing

from citeproof._errors import Unavailable, invalid, quoted
from citeproof._runtime.settings import split_address
from citeproof_gateway.launch.catalog import DEFAULT_HTTP, INTERNAL
from citeproof_gateway.launch.direct import check_health

_SECONDS = 5


def check(name: str, http_address: str) -> None:
    """The gateway is asked over HTTP, since its certificate is for a name that may not lead here."""
    if name in INTERNAL:
        check_health(name)
        return
    address = http_address or DEFAULT_HTTP
    try:
        with closing(http.client.HTTPConnection(*split_address(address), timeout=_SECONDS)) as connection:
            connection.request("GET", "/healthz")
            status = connection.getresponse().status
    except ValueError as error:
        raise invalid("--http", f"{quoted(address)} {error}") from None
    except (OSError, http.client.HTTPException):
        raise Unavailable(f"the gateway at {address} can't be reached; is it running?") from None
    if status != http.HTTPStatus.OK:
        raise Unavailable(f"the gateway at {address} is not serving")
