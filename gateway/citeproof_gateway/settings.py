"""The gateway's settings, and those of commands that call one."""

from pathlib import Path

from pydantic import SecretStr

from citeproof._runtime.settings import Settings


class GatewaySettings(Settings):
    research_patterns: Path | None = None


class ClientSettings(Settings):
    token: SecretStr | None = None
    server_ca: Path | None = None
