"""Reading the tone of a remark about a brand, with the brand's name hidden so that its reputation plays no part."""

from collections.abc import Sequence
from enum import IntEnum

from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Span, plain
from citeproof_judgment.brands.tagging import Read
from citeproof_judgment.models.runtime import Floats

# The names that stand in for the brand in question, and for every other brand.
SUBJECT = "Acme"
OTHER = "Orbis"
_HYPOTHESIS = f"{SUBJECT} is a good choice."
_MAX_CHARACTERS = 600


class Tone(IntEnum):
    RECOMMENDS = 0
    PRAISES = 1
    DESCRIBES = 2
    CRITICISES = 3
    WARNS = 4
    KNOWS_NOTHING = 5


def masked(layout: Layout, span: Span, subject: Brand | None, mentions: Sequence[tuple[Span, Brand]]) -> str:
    """Return a span's words with stand-ins for the brands. `mentions` are those of its segment, in text order."""
    pieces = []
    position = span.start
    for mention, brand in mentions:
        if span.holds(mention) and mention.start >= position:
            pieces += [layout.text(Span(position, mention.start)), SUBJECT if brand is subject else OTHER]
            position = mention.end
    return plain("".join([*pieces, layout.text(Span(position, span.end))]))


async def tone_vector(text: str, read: Read) -> Floats:
    """Return the vector from which the tone of a masked text is told."""
    if SUBJECT not in text:
        text = f"{SUBJECT}: {text}"
    states = await read([text[:_MAX_CHARACTERS]], [_HYPOTHESIS])
    return states.ravel()
