"""Making one paper of what several indexes say of it."""

import copy
import re
from collections.abc import Iterable

from citeproof._text.identifiers import address_of
from citeproof.provider.v1.provider_pb2 import Paper

_FILLED_IN = ("doi", "arxiv_id", "venue", "url", "pdf_url", "published_date")
_SAYS_RETRACTED = re.compile(r"\W*(?:retracted(?: article| chapter)?|withdrawn)\s*[:\]]", re.IGNORECASE)
# Shorter titles, such as "Deep learning", are shared by different works.
_SHORTEST_TELLING_TITLE = 30


def merged(papers: Iterable[Paper]) -> list[Paper]:
    """In order of first appearance. An index's record outranks a search's snippet."""
    groups: list[tuple[set[str], list[Paper]]] = []
    for paper in papers:
        keys = _keys(paper)
        first, *others = [each for each in groups if each[0] & keys] or [(set(), [])]
        if not first[1]:
            groups.append(first)
        for other in others:  # this one has shown them to be the same
            groups.remove(other)
        first[0].update(keys, *(each[0] for each in others))
        first[1].extend([*(one for each in others for one in each[1]), paper])
    return [_one(members) for _, members in groups]


def _keys(paper: Paper) -> set[str]:
    title = "".join(filter(str.isalnum, paper.title.lower()))
    ids = {paper.doi, paper.arxiv_id, paper.url.rstrip("/"), title * (len(title) >= _SHORTEST_TELLING_TITLE)}
    return ids - {""}


def _one(members: list[Paper]) -> Paper:
    best, *rest = sorted(members, key=lambda each: each.is_snippet)
    paper = copy.deepcopy(best)
    for other in rest:
        for name in _FILLED_IN:
            setattr(paper, name, getattr(paper, name) or getattr(other, name))
        if not paper.abstract and other.abstract:
            paper.abstract, paper.is_snippet = other.abstract, other.is_snippet
        paper.authors[:] = list(paper.authors or other.authors)
    paper.found_by[:] = dict.fromkeys(name for each in members for name in each.found_by)
    paper.retracted = any(each.retracted or _SAYS_RETRACTED.match(each.title) for each in members)
    paper.url = address_of(paper.doi, paper.arxiv_id) or paper.url
    if paper.arxiv_id and not paper.pdf_url:
        paper.pdf_url = f"https://arxiv.org/pdf/{paper.arxiv_id}"
    return paper
