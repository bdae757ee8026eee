"""The settings of commands that call a gateway."""

from pathlib import Path

from pydantic import SecretStr

from citeproof._runtime.settings import Settings


class ClientSettings(Settings):
    token: SecretStr | None = None
    server_ca: Path | None = None
