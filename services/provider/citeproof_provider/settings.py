"""The provider's settings."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import ada_url
from pydantic import AfterValidator, Field

from citeproof._runtime.settings import PREFIX, Environment, Settings, StartupError
from citeproof._text.locales import parse_locale
from citeproof.gateway.v1.analysis_pb2 import Locale
from citeproof_provider.vendors import VENDORS
from citeproof_provider.vendors.vendor import Vendor

Fetch = Literal["public", "off", "loopback"]
MODEL_NAME = re.compile(r"[\w~][\w.:/@~-]{0,199}", re.ASCII)


def _check_locale(text: str) -> str:
    parse_locale(text)
    return text


class ProviderSettings(Settings):
    engine_timeout_s: float = Field(default=180, gt=0, le=3_600)
    engine_concurrency: int = Field(default=16, ge=1)
    fetch: Fetch = "public"
    gemini_open_links: bool = False
    locale: Annotated[str, AfterValidator(_check_locale)] = ""
    prices: Path | None = None

    @classmethod
    def names(cls) -> set[str]:
        return super().names() | {
            _setting(vendor, part) for vendor in VENDORS.values() for part in ("BASE_URL", "MODEL")
        }

    def default_locale(self) -> Locale | None:
        return parse_locale(self.locale) if self.locale else None


@dataclass(frozen=True, kw_only=True)
class Engine:
    """A vendor as it is set up here."""

    vendor: Vendor
    # Empty when it is not set.
    key: str = field(repr=False)
    key_name: str
    base_url: str
    model: str


def load_engines(environment: Environment) -> dict[str, Engine]:
    return {name: _load_engine(vendor, environment) for name, vendor in VENDORS.items()}


def _load_engine(vendor: Vendor, environment: Environment) -> Engine:
    key_name = next((name for name in vendor.key_names if name in environment), vendor.key_names[0])
    key = environment.get(key_name, "")
    if not re.fullmatch(r"[!-~]*", key):
        raise StartupError(f"{key_name} holds a space or a character that no key has; paste it again")
    url_name, model_name = _setting(vendor, "BASE_URL"), _setting(vendor, "MODEL")
    base_url = environment.get(url_name, vendor.base_url)
    if not re.match("https?://", base_url) or not ada_url.check_url(base_url):
        raise StartupError(f"{url_name}: must be an http or https URL, such as {vendor.base_url}")
    model = environment.get(model_name, vendor.model)
    if not MODEL_NAME.fullmatch(model):
        raise StartupError(f"{model_name}: must be a model's name, such as {vendor.model}")
    return Engine(vendor=vendor, key=key, key_name=key_name, base_url=ada_url.URL(base_url).origin, model=model)


def _setting(vendor: Vendor, part: str) -> str:
    return f"{PREFIX}{vendor.name.upper()}_{part}"
