"""What a cell's answers cite, search for and claim. Only the most frequent are kept, so a sum has a bounded size."""

import json
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

from citeproof_citation.reports.counts import Cell

_KEPT = 30
_ALIKE = 0.6
_NEGATION = re.compile(r"\b(?:not?|never)\b|n't|않|없|아니")
Frequencies = dict[str, int]


@dataclass(slots=True)
class Details:
    # Keys are a SiteKind's number.
    kinds: Frequencies = field(default_factory=dict)
    # Keys are as `source_key` makes them.
    sites: Frequencies = field(default_factory=dict)
    pages: Frequencies = field(default_factory=dict)
    # The user's own URLs.
    passed_over: Frequencies = field(default_factory=dict)
    searches: Frequencies = field(default_factory=dict)
    # Each has the fields of a RecurringClaim.
    claims: list[dict[str, Any]] = field(default_factory=list)

    def add(self, other: "Details") -> None:
        for name in _FREQUENCIES:
            add_to(getattr(self, name), getattr(other, name))
        for each in other.claims:
            self.add_claim(each)

    def add_claim(self, claim: dict[str, Any]) -> None:
        for known in self.claims:
            if known["source_url"] == claim["source_url"] and _is_alike(known["text"], claim["text"]):
                known["count"] += claim["count"]
                known["engines"] = sorted({*known["engines"], *claim["engines"]})
                return
        self.claims.append(dict(claim))


_FREQUENCIES = ("kinds", "sites", "pages", "passed_over", "searches")


def add_to(total: Frequencies, more: Mapping[str, int]) -> None:
    for key, count in more.items():
        total[key] = total.get(key, 0) + count


def most_frequent(frequencies: Frequencies, most: int) -> list[tuple[str, int]]:
    return sorted(frequencies.items(), key=itemgetter(1), reverse=True)[:most]


def source_key(kind: int, party: int, name: str) -> str:
    return f"{kind} {party} {name}"


def read_source_key(key: str) -> tuple[int, int, str]:
    kind, party, name = key.split(" ", 2)
    return int(kind), int(party), name


def packed(by_cell: Mapping[Cell, Details]) -> bytes:
    rows = [
        (
            cell,
            *(dict(most_frequent(getattr(each, name), _KEPT)) for name in _FREQUENCIES),
            sorted(each.claims, key=itemgetter("count"), reverse=True)[:_KEPT],
        )
        for cell, each in by_cell.items()
    ]
    return zlib.compress(json.dumps(rows, separators=(",", ":")).encode(), 1)


def unpacked(parts: Iterable[bytes]) -> Iterable[tuple[Cell, Details]]:
    return ((Cell(*cell), Details(*rest)) for part in parts for cell, *rest in json.loads(zlib.decompress(part)))


def _is_alike(one: str, other: str) -> bool:
    """In its letters, with the same figures and the same negation."""
    marks, others = ((set(re.findall(r"\d+", each)), bool(_NEGATION.search(each))) for each in (one, other))
    if marks != others:
        return False
    ours, theirs = ({text[at : at + 3] for at in range(len(text))} for text in (one.lower(), other.lower()))
    return 2 * len(ours & theirs) >= _ALIKE * (len(ours) + len(theirs))
