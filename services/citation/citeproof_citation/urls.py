"""Cleaning a URL, and telling when two are one page."""

import re
from dataclasses import dataclass
from urllib.parse import unquote, unquote_plus

import ada_url

from citeproof_citation import platforms
from citeproof_citation.page_key import PageKey

# Names that never choose a page. Short or generic ones (ref, sid, source) do on some sites, so they stay.
_TRACKING = re.compile(
    r"(?:utm|mtm|pk|hsa)_\w+|(?:fb|g|d|tt|tw|y)clid|msclkid|msockid|gclsrc|[gw]braid|gad_(?:source|campaignid)|srsltid|_ga|_gl"
    r"|igsh(?:id)?|mibextid|li_fat_id|epik|mc_[ce]id|mkt_tok|_hs(?:enc|mi)|__hs(?:tc|sc|fp)|hsctatracking|s_kwcid|ef_id"
    r"|oly_(?:anon|enc)_id|vero_(?:id|conv)|ref_src|_openstat|gucc(?:ounter|e_referrer(?:_sig)?)|jsessionid|phpsessid"
    r"|napm|n_(?:media|query|rank|ad|ad_group|ad_group_type|keyword|keyword_id|campaign_type|contract|match)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
# Engines add their tag with a second "?", and pages leave "&" escaped.
_PARAMETER_BREAK = re.compile(r"&(?:amp;)*|\?(?=utm_)")
_PARTS = ("protocol", "hostname", "port", "pathname", "search")


@dataclass(frozen=True, slots=True)
class WebUrl:
    # Without credentials, tracking parameters and the fragment. It still opens the same page.
    clean: str
    # The host in ASCII, without a leading "www.".
    domain: str
    page: PageKey


def parse(url: str) -> WebUrl | None:
    """Read a URL as a browser would. None unless it is http(s)."""
    try:
        parts = ada_url.parse_url(url, attributes=_PARTS)
    except ValueError:
        return None
    host = parts["hostname"].rstrip(".")
    if parts["protocol"] not in ("http:", "https:") or not host:
        return None
    origin = f"{parts['protocol']}//{host}{':' if parts['port'] else ''}{parts['port']}"
    if host != parts["hostname"] or _SESSION_IN_PATH.search(parts["pathname"]):
        # What is left may read differently: "/..;jsessionid=1" has become a step up.
        return parse(origin + _SESSION_IN_PATH.sub("", parts["pathname"]) + parts["search"])

    domain = host[4:] if host.startswith("www.") and "." in host[4:] else host
    parameters = [each for each in _PARAMETER_BREAK.split(parts["search"][1:]) if each and not _tracks(domain, each)]
    clean = origin + parts["pathname"] + ("?" + "&".join(parameters) if parameters else "")
    path = tuple(unquote(step, errors="surrogateescape") for step in parts["pathname"].rstrip("/").split("/")[1:])
    query = tuple(sorted(map(_decoded, parameters), key=lambda pair: pair[0]))
    return WebUrl(clean, domain, platforms.canonical(PageKey(domain, parts["port"], path, query)))


def _tracks(domain: str, parameter: str) -> bool:
    name = parameter.partition("=")[0]
    return bool(_TRACKING.fullmatch(name)) or name in platforms.share_parameters(domain)


def _decoded(parameter: str) -> tuple[str, str]:
    # Bytes that are not UTF-8 stay distinct: older Korean sites put EUC-KR in their URLs.
    name, _, value = parameter.partition("=")
    return unquote_plus(name, errors="surrogateescape"), unquote_plus(value, errors="surrogateescape")
