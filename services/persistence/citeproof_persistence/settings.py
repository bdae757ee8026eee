"""The persistence service's settings."""

from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr

from citeproof._runtime.settings import Settings


class PersistenceSettings(Settings):
    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("citeproof", appauthor=False))
    database_url: SecretStr | None = None
    retention_days: float | None = Field(default=None, gt=0, le=36_500)
