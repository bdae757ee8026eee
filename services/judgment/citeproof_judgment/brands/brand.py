"""A brand of one answer, while it is being found."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from citeproof.gateway.v1.brand_pb2 import STANCE_NEUTRAL, Stance
from citeproof.judgment.v1 import judgment_pb2 as pb
from citeproof_judgment.brands.layout import Span

MAX_QUOTE_CHARACTERS = 1000
MAX_REASON_CHARACTERS = 300
MAX_REASONS = 5


@dataclass(slots=True, eq=False)
class Brand:
    # Its best name, and then its other spellings.
    names: list[str]
    # In text order.
    mentions: list[Span] = field(default_factory=list)
    # The request names it, so it is a brand whatever the models make of it.
    is_listed: bool = False
    stance: Stance.ValueType = STANCE_NEUTRAL
    quote: Span | None = None
    reasons_for: list[Span] = field(default_factory=list)
    reasons_against: list[Span] = field(default_factory=list)

    def add_names(self, *names: str) -> None:
        self.names = list(dict.fromkeys([*self.names, *names]))

    def as_proto(self) -> pb.FoundBrand:
        quote = self.quote or self.mentions[0]
        return pb.FoundBrand(
            names=self.names,
            mentions=[pb.Range(start=start, end=end) for start, end in self.mentions],
            stance=self.stance,
            quote=pb.Range(start=quote.start, end=min(quote.end, quote.start + MAX_QUOTE_CHARACTERS)),
            reasons_for=_reasons(self.reasons_for),
            reasons_against=_reasons(self.reasons_against),
        )


def listed_brands(request: pb.FindBrandsRequest) -> list[Brand]:
    """Return the request's brands that the answer names, under the answer's own spellings."""
    answer = request.answer  # each access to the field decodes it anew
    brands = []
    for listed in request.listed:
        mentions = [Span(mention.start, mention.end) for mention in listed.mentions]
        if mentions:
            names = dict.fromkeys(answer[start:end] for start, end in mentions)
            brands.append(Brand(list(names), mentions, is_listed=True))
    return brands


def _reasons(spans: Sequence[Span]) -> list[pb.Range]:
    """Return the first few reasons that are short enough, in text order."""
    short = [span for span in dict.fromkeys(spans) if 0 < span.end - span.start <= MAX_REASON_CHARACTERS]
    return [pb.Range(start=start, end=end) for start, end in sorted(short[:MAX_REASONS])]
