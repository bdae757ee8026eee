"""A domain as a user types it, and which pages it covers."""

import re
import unicodedata
from dataclasses import dataclass

from citeproof_citation import urls
from citeproof_citation.page_key import PageKey, is_within
from citeproof_citation.sites import is_registry_suffix

_HOST = re.compile(r"\[[0-9a-f:]+\]|(?:(?!-)[a-z0-9_-]{1,63}(?<!-)(?:\.|$))+")
_WHOLE_FOLDER = re.compile(r"\*|(?:index|main|default)\.(?:html?|php|jsp|aspx?|do)")
_MAX_LENGTH = 2_000
_EXAMPLE = "such as example.com or blog.naver.com/name"


@dataclass(frozen=True, slots=True)
class Scope:
    """A host with its subdomains, narrowed by a port, a path or an id if it has them."""

    root: PageKey

    def covers(self, page: PageKey) -> bool:
        root = self.root
        return (
            is_within(page.host, root.host)
            and root.port in ("", page.port)
            # Account names ignore case, and few sites have two sections that differ only by it.
            and [step.casefold() for step in page.path[: len(root.path)]] == [step.casefold() for step in root.path]
            and all(parameter in page.query for parameter in root.query)
        )

    def may_hide_in(self, label: str) -> bool:
        """Whether a page known only to be somewhere on the site `label` could be covered."""
        return is_within(self.root.host, label) or is_within(label, self.root.host)


def parse_scope(typed: str) -> Scope:
    url = _parse_typed(typed)
    if "." not in url.domain and ":" not in url.domain:
        raise ValueError(f"is not a domain or URL, {_EXAMPLE}")
    if is_registry_suffix(url.domain):
        raise ValueError(f"is a public suffix, not a site {_EXAMPLE}")
    # A URL from the address bar comes with parameters that narrow nothing (?lang=ko); an app's or video's id does.
    ids = tuple(pair for pair in url.page.query if url.page.path and pair[0] in ("id", "v"))
    path = url.page.path
    if path and not ids and _WHOLE_FOLDER.fullmatch(path[-1]):
        path = path[:-1]
    return Scope(url.page._replace(path=path, query=ids))


def parse_filter(typed: str) -> str:
    """A search filter as vendors want it: an ASCII host and any path. A whole suffix ("go.kr") is allowed."""
    url = _parse_typed(typed)
    if "." not in url.domain and not is_registry_suffix(url.domain):
        raise ValueError(f"is not a domain or URL, {_EXAMPLE}")
    path = url.clean.partition("?")[0].split("/", 3)[3].rstrip("/")
    return f"{url.domain}/{path}" if path else url.domain


def _parse_typed(typed: str) -> urls.WebUrl:
    text = "".join(each for each in typed if unicodedata.category(each) != "Cf").strip().removeprefix("*").lstrip("./")
    text = text if re.match(r"[A-Za-z]+://", text) else f"https://{text}"
    authority = re.split(r"[/?#]", text.partition("://")[2])[0]
    url = urls.parse(text) if len(text) <= _MAX_LENGTH and not re.search(r"[\s\\]", text) else None
    # A browser would read "me@example.com" as a login and "12" as an IP address.
    if not url or "@" in authority or not _HOST.fullmatch(url.domain) or re.fullmatch(r"\d+(\.\d+){0,2}", authority):
        raise ValueError(f"is not a domain or URL, {_EXAMPLE}")
    return url
