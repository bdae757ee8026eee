"""The judgment service's settings."""

from pathlib import Path

from pydantic import Field

from citeproof._runtime.settings import PROVIDER_ADDRESS, Address, Settings


class JudgmentSettings(Settings):
    provider_address: Address = PROVIDER_ADDRESS
    model_dir: Path | None = None
    # 0 is one for each core.
    judge_threads: int = Field(default=0, ge=0, le=256)
