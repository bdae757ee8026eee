"""Locales as people write them."""

import re

from citeproof.gateway.v1.analysis_pb2 import Locale

_TAG = re.compile(r"(?P<alone>[A-Z]{2})|(?P<language>[A-Za-z]{2})(?:[-_][A-Za-z]{4})?(?:[-_](?P<country>[A-Za-z]{2}))?")


def parse_locale(text: str) -> Locale:
    """Reads "ko-KR", "ko_KR", a language alone ("ko") or a country alone ("KR")."""
    tag = _TAG.fullmatch(text.strip())
    if not tag:
        raise ValueError("must be a language and a country, such as ko-KR")
    return Locale(language=(tag["language"] or "").lower(), country=(tag["country"] or tag["alone"] or "").upper())
