"""The settings of the HTTP server, and of commands that call a gateway."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, SecretStr

from citeproof_common.messages import msg
from citeproof_common.runtime.settings import Settings


def _parse_hosts(text: str) -> list[str]:
    return _parse_list(text, pattern=r"[\w.-]+", example="citeproof.example.com")


def _parse_origins(text: str) -> list[str]:
    return _parse_list(text, pattern=r"https?://[\w.:\[\]-]+", example="https://app.example.com")


def _parse_list(text: str, *, pattern: str, example: str) -> list[str]:
    """Split a setting at commas and spaces, and check that each entry matches a pattern."""
    entries = [entry.rstrip("/") for entry in re.findall(r"[^\s,]+", text.lower())]
    if not all(re.fullmatch(pattern, entry, re.ASCII) for entry in entries):
        raise ValueError(msg("Give a list of entries such as {example}, separated by commas.", example=example))
    return entries


class HttpSettings(Settings):
    http_hosts: Annotated[tuple[str, ...], BeforeValidator(_parse_hosts)] = ()
    cors_origins: Annotated[tuple[str, ...], BeforeValidator(_parse_origins)] = ()


class ClientSettings(Settings):
    token: SecretStr | None = None
    server_ca: Path | None = None
    find_brands: bool = True
