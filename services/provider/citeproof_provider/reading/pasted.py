"""Text or Markdown copied from a chat app."""

import re
from collections import defaultdict

from citeproof._text import markup
from citeproof_provider.reading.body import storable
from citeproof_provider.reading.draft import Draft, Found
from citeproof_provider.reading.markers import cite_markers

# ChatGPT wraps a widget's name and arguments in private-use characters; its copy button can leave them in.
_ENTITY = re.compile(r'\ue200entity\ue202\["[^"\n]{0,50}+",\s?"([^"\n]{0,200}+)"[^\ue200\ue201\n]{0,500}+\ue201')
_PLACEHOLDER = re.compile(
    r"\ue200[^\ue200\ue201\n]{0,2000}+\ue201"
    r"|\ue200?(?:cite)?(?:\ue202?turn\d{1,4}(?:search|news|view|fetch|image|academia|file)\d{1,4})++\ue201?"
    r"|:?contentReference\[oaicite:\d++\]\{index=\d++\}|\[cite_start\]|[\ue200-\ue206]"
)


def read_pasted(pasted: str) -> Draft:
    draft = Draft("")
    text, dropped = _PLACEHOLDER.subn("", _ENTITY.sub(r"\1", storable(pasted).lstrip("\ufeff")))
    if dropped:
        draft.warn(
            f"Dropped {dropped} citation placeholder{'s' if dropped > 1 else ''} with no address. Citations may be "
            "missing: copy the answer with the app's own copy button, which keeps the links."
        )
    draft.write(text)
    parsed = markup.parse(text)
    listed: dict[str, list[Found | None]] = defaultdict(list)
    for source in parsed.listed:
        listed[source.key].append(draft.saw(source.url, title=source.title))
    for link in parsed.links:
        # A link to an anchor or a mailbox is no attempt at a citation.
        if found := draft.saw(link.url):
            draft.cite(found, (link.start, link.end))
    cite_markers(draft, parsed.markers, listed)
    return draft
