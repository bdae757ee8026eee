"""Reaching a gateway: the one that is named, or one started for this command."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from citeproof import Client
from citeproof._errors import invalid, quoted
from citeproof._runtime.settings import check_address


@contextmanager
def connect(server: str, failures: dict[str, str] | None = None) -> Iterator[Client]:
    """Given `failures`, services that can't start are noted there in place of raising."""
    with ExitStack() as stack:
        if server:
            try:
                check_address(server)
            except ValueError as error:
                raise invalid("--server", f"{quoted(server)} {error}") from None
        else:
            from citeproof_gateway.launch.catalog import checked_environment
            from citeproof_gateway.launch.embedded import embedded

            server = stack.enter_context(embedded(checked_environment(), failures))
        yield stack.enter_context(Client(server))
