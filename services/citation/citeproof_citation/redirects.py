"""Links that lead to a page and are none themselves."""

import base64
import binascii
import re
from collections.abc import Iterable

from citeproof_citation import urls
from citeproof_citation.urls import WebUrl

_SHORTENERS = frozenset({"bit.ly", "t.co", "tinyurl.com", "naver.me", "me2.do", "lnkd.in", "goo.gl", "share.google"})
# A host and path whose parameter holds the destination.
_WRAPPERS = {
    ("google.com", ("url",)): ("q", "url"),
    ("l.facebook.com", ("l.php",)): ("u",),
    ("duckduckgo.com", ("l",)): ("uddg",),
    ("youtube.com", ("redirect",)): ("q",),
    ("link.naver.com", ("bridge",)): ("url",),
    ("bing.com", ("ck", "a")): ("u",),
}
_GOOGLE = re.compile(r"^google\.(?:com?\.)?[a-z]{2}$")
_MAX_WRAPPERS = 5


def is_vendor_redirect(url: WebUrl) -> bool:
    return url.page.path[:1] == ("grounding-api-redirect",) or url.domain == "vertexaisearch.cloud.google.com"


def is_short_link(url: WebUrl) -> bool:
    return url.domain in _SHORTENERS


def unwrapped(url: WebUrl) -> WebUrl:
    """Where a link leads when it carries its destination inside; else the link itself."""
    for _ in range(_MAX_WRAPPERS):
        names = _WRAPPERS.get((_GOOGLE.sub("google.com", url.page.host), url.page.path), ())
        inner = next(filter(None, (_carried(url.page.parameter(name)) for name in names)), None)
        if inner is None:
            break
        url = inner
    return url


def destination(redirects: Iterable[str]) -> WebUrl | None:
    """The first real page in a chain of redirects. Later hops are that site's own, such as a consent wall."""
    hops = (unwrapped(url) for url in map(urls.parse, redirects) if url)
    return next((url for url in hops if not is_vendor_redirect(url) and not is_short_link(url)), None)


def _carried(value: str) -> WebUrl | None:
    if not value.startswith("a1"):
        return urls.parse(value)
    try:  # Bing's form
        return urls.parse(base64.urlsafe_b64decode(value[2:] + "==").decode())
    except (binascii.Error, ValueError):
        return None
