"""Finding brands and stance with the LLM. Only what is really in the answer's prose is kept."""

import asyncio
import re
from collections.abc import Sequence
from itertools import takewhile

from citeproof.gateway.v1.brand_pb2 import Stance
from citeproof_judgment.brands.brand import MAX_QUOTE_CHARACTERS, MAX_REASONS, Brand
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.mentions import add_mentions, occurrences
from citeproof_judgment.brands.particles import Stems
from citeproof_judgment.llm import prompts, replies
from citeproof_judgment.llm.client import LlmClient

_MAX_QUESTION_CHARACTERS = 2000
_MAX_BRANDS = 200
_MAX_NAMES = 10
_LONGEST_NAME = 100
_LETTER = re.compile(r"[^\W_]")


async def ask_llm(layout: Layout, question: str, listed: Sequence[Brand], client: LlmClient) -> list[Brand]:
    """Return the listed brands and all others, or raise `JudgeFailed`. One that the LLM left out has no quote."""
    data = {
        "question": question[:_MAX_QUESTION_CHARACTERS],
        "answer": layout.without_citations(),
        "listed": [brand.names[0] for brand in listed],
    }
    reply = await client.ask(prompts.BRANDS, data, replies.NamedBrands)
    return await asyncio.to_thread(_checked_brands, layout, reply.brands[:_MAX_BRANDS], listed)


def _checked_brands(layout: Layout, items: Sequence[replies.NamedBrand], listed: Sequence[Brand]) -> list[Brand]:
    brands = [Brand([*brand.names], [*brand.mentions], is_listed=True) for brand in listed]
    quotes = _Quotes(layout)
    stems = Stems(layout)
    item_by_brand: dict[Brand, replies.NamedBrand] = {}
    for item in items:
        places = [place for name in item.names[:_MAX_NAMES] if (place := _first_place(layout, stems, name))]
        if not places:
            continue
        names = [layout.text(place) for place in places]
        same = [brand for brand in brands if _is_same(brand, names, places)]
        if not same:
            same = [Brand([])]
            brands += same
        same[0].add_names(*(name for name in names if not any(name in other.names for other in brands)))
        for brand in same:
            item_by_brand.setdefault(brand, item)

    add_mentions(layout, brands)
    for brand, item in item_by_brand.items():
        if brand.mentions:
            near = brand.mentions[0]
            segment = layout.segment_at(near)
            brand.stance = Stance.Value(f"STANCE_{item.stance}")
            brand.quote = quotes.find(item.quote, near) or (layout.sentence_of(segment) if segment else near)
            brand.reasons_for = quotes.find_all(item.reasons_for, near)
            brand.reasons_against = quotes.find_all(item.reasons_against, near)
    return [brand for brand in brands if brand.mentions]


def _first_place(layout: Layout, stems: Stems, name: str) -> Span | None:
    """Return where the prose first has a name, in any case if need be, and without a particle that the LLM left on."""
    name = name.strip("* ")
    if len(name) > _LONGEST_NAME or not _LETTER.search(name):
        return None
    place = next(occurrences(layout, name), None)
    if place is None and (other_case := re.search(re.escape(name), layout.prose, re.IGNORECASE)):
        place = next(occurrences(layout, other_case[0]), None)
    if place and name.endswith(("은", "는", "을", "를")):
        return stems.of(place)
    return place


def _is_same(brand: Brand, names: Sequence[str], places: Sequence[Span]) -> bool:
    """Return whether an item of the reply is about a brand that is listed, or that an earlier item gave."""
    earlier_mentions = takewhile(lambda span: span.start < places[0].end, brand.mentions)
    return any(name in brand.names for name in names) or any(map(places[0].overlaps, earlier_mentions))


class _Quotes:
    """Finds the LLM's quotations in the prose by their letters and digits, whatever marks stand between those."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._offsets = [letter.start() for letter in _LETTER.finditer(layout.prose)]
        self._letters = _letters_of(layout.prose)

    def find(self, quote: str, near: Span) -> Span | None:
        """Return the quotation's first place at or after a mention, or else its first place."""
        letters = _letters_of(quote[:MAX_QUOTE_CHARACTERS])
        if not letters:
            return None
        places = [
            Span(self._offsets[found.start()], self._offsets[found.end() - 1] + 1)
            for found in re.finditer(re.escape(letters), self._letters)
        ]
        place = next((place for place in places if place.end > near.start), places[0] if places else None)
        if place is None:
            return None
        if not quote[-1].isalnum() and self._layout.prose.startswith(quote[-1], place.end):
            place = Span(place.start, place.end + 1)
        return self._layout.balanced(place)

    def find_all(self, quotes: Sequence[str], near: Span) -> list[Span]:
        return [place for quote in quotes[:MAX_REASONS] if (place := self.find(quote, near))]


def _letters_of(text: str) -> str:
    """Return a text's letters and digits in lower case, one for one."""
    return "".join(letter.lower()[0] for letter in _LETTER.findall(text))
