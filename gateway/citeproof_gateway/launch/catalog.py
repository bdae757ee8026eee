"""The one place that names every service. Each is imported only by a process that runs it."""

from contextlib import AbstractAsyncContextManager
from typing import Literal, assert_never

from citeproof._runtime.serving import Service
from citeproof._runtime.settings import PREFIX, Environment, read_environment, refuse_unknown
from citeproof_gateway.settings import GatewaySettings

Internal = Literal["persistence", "provider", "citation", "judgment"]
INTERNAL: tuple[Internal, ...] = ("persistence", "provider", "citation", "judgment")

# Accepted, so that one `.env` can serve releases with and without research. Nothing reads them yet.
_RESERVED = {
    *(f"{PREFIX}{tool}_BASE_URL" for tool in ("SERPAPI", "TAVILY", "ARXIV", "OPENALEX")),
    *(f"{PREFIX}{role}_{part}" for role in ("EASY", "HARD") for part in ("BASE_URL", "MODEL", "API_KEY")),
    f"{PREFIX}RESEARCH_SOURCES",
}


def setting_names() -> set[str]:
    from citeproof_judgment.settings import JudgmentSettings
    from citeproof_persistence.settings import PersistenceSettings
    from citeproof_provider.settings import ProviderSettings

    return GatewaySettings.names() | ProviderSettings.names() | JudgmentSettings.names() | PersistenceSettings.names()


def checked_environment() -> dict[str, str]:
    environment = read_environment()
    refuse_unknown(environment, setting_names() | _RESERVED)
    return environment


def address_setting(name: Internal) -> str:
    return f"{PREFIX}{name.upper()}_ADDRESS"


def open_internal(name: Internal, environment: Environment) -> AbstractAsyncContextManager[Service]:
    match name:
        case "persistence":
            from citeproof_persistence.service import open_service
        case "provider":
            from citeproof_provider.service import open_service
        case "citation":
            from citeproof_citation.service import open_service
        case "judgment":
            from citeproof_judgment.service import open_service
        case _:
            assert_never(name)
    return open_service(environment)
