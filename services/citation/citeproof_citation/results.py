"""One engine's result: its citations, and where each party stands in its answer."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.provider.v1.provider_pb2 import Answer, Span
from citeproof_citation.brands.finder import TooManyMatches
from citeproof_citation.pages import Locator, Page
from citeproof_citation.parties import ME, Parties

_CONTEXT_CHARACTERS = 50
_MAX_CONTEXTS, _MAX_SPANS = 10_000, 1_000
_NAMED_IN_A_WARNING = 3
_LEFT_OUT = "This engine is left out of the citation rates that it could change."


@dataclass(slots=True)
class Standing:
    """What the figures across engines need of one successful answer. Keys are party indexes."""

    engine: str
    result: pb.EngineResult
    citations: dict[int, list[pb.UnifiedCitation]] = field(default_factory=lambda: defaultdict(list))
    # The sites of citations that may or may not be the party's.
    doubts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    mentions: Counter[int] = field(default_factory=Counter)
    # A name that two parties share is still one mention.
    all_mentions: int = 0
    # Where each of my brand's starts.
    my_mentions: list[int] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)


def fill_result(result: pb.EngineResult, answer: Answer, parties: Parties, locator: Locator) -> Standing | None:
    """Fill in `result`, all but its grades. None if the engine failed."""
    result.model, result.response_time_ms = answer.model, answer.response_time_ms
    result.search_queries.extend(answer.search_queries)
    result.warnings.extend(answer.warnings)
    if answer.HasField("cost_usd"):
        result.cost_usd = answer.cost_usd
    if answer.HasField("failure"):
        result.error, result.error_kind = answer.failure.message, answer.failure.kind
        return None
    text = answer.text  # each read of a protobuf string decodes it again
    result.success, result.answer = True, text
    standing = Standing(answer.engine, result, pages=locator.pages(answer))
    for page in standing.pages:
        if page.cited:
            _add_citation(standing, page, text, parties)
        else:
            _describe(result.retrieved.add(id=f"{answer.engine}-r{len(result.retrieved) + 1}"), page, answer.engine)
            result.my_domain_retrieved |= (ME, True) in parties.owners(page.place)
    _fill_my_citations(standing)
    _fill_mentions(standing, text, parties)
    _warn_of_doubts(standing, parties)
    return standing


def _add_citation(standing: Standing, page: Page, text: str, parties: Parties) -> None:
    position = len(standing.result.citations) + 1
    citation = standing.result.citations.add(id=f"{standing.engine}-{position}", position=position)
    _describe(citation, page, standing.engine)
    spans: dict[tuple[int, int], Span] = {}
    for source in page.sources:
        for span in source.spans:
            spans.setdefault((span.start, span.end), span)
    for start, end in sorted(spans):
        shown, span = citation.text_spans.add(), spans[start, end]
        shown.start, shown.end, shown.text = start, end, text[start:end]
        if span.HasField("confidence"):
            shown.confidence = span.confidence
            citation.confidence_scores.append(shown.confidence)
    citation.mention_count = len(spans)
    if citation.confidence_scores:
        citation.avg_confidence = fmean(citation.confidence_scores)
    for party, certain in parties.owners(page.place):
        if certain:
            standing.citations[party].append(citation)
        else:
            standing.doubts[party].append(citation.domain)


def _describe(citation: pb.UnifiedCitation, page: Page, engine: str) -> None:
    citation.source, citation.url, citation.clean_url = engine, page.sources[0].url, page.place.url.clean
    citation.domain, citation.site = page.place.domain, page.place.site
    for source in reversed(page.sources):  # so that the first to give a detail is the one that stays
        for detail in ("title", "snippet", "published_date"):
            if value := getattr(source, detail):
                setattr(citation, detail, value)
    citation.grade = pb.GRADE_UNGRADED
    citation.url_check = page.check.result if page.check else pb.URL_CHECK_UNCHECKED
    citation.url_check_detail = page.check.detail if page.check else "not opened"


def _fill_my_citations(standing: Standing) -> None:
    mine, result = standing.citations.get(ME, []), standing.result
    result.my_domain_cited = bool(mine)
    result.my_domain_uncertain = ME in standing.doubts
    result.my_domain_positions.extend(citation.position for citation in mine)
    result.my_domain_confidence.extend(each.avg_confidence for each in mine if each.HasField("avg_confidence"))


def _fill_mentions(standing: Standing, text: str, parties: Parties) -> None:
    try:
        mentions = parties.brands.mentions(text)
    except TooManyMatches:
        standing.result.warnings.append("Brands were not counted: the names' letters occur too often in this answer.")
        return
    standing.mentions.update(mention.brand for mention in mentions)
    standing.all_mentions = len({mention.start for mention in mentions})
    mine = [mention for mention in mentions if mention.brand == ME]
    if not mine:
        return
    standing.my_mentions = [mention.start for mention in mine]
    result = standing.result
    result.brand_mentioned, result.brand_mention_count = True, len(mine)
    result.brand_rank = list(standing.mentions).index(ME) + 1  # a Counter keeps the order of first sight
    for start, end, _ in mine[:_MAX_SPANS]:
        result.brand_mention_spans.add(start=start, end=end, text=text[start:end])
    result.brand_mention_context.extend(
        text[max(start - _CONTEXT_CHARACTERS, 0) : end + _CONTEXT_CHARACTERS] for start, end, _ in mine[:_MAX_CONTEXTS]
    )


def _warn_of_doubts(standing: Standing, parties: Parties) -> None:
    if any(not citation.domain for citation in standing.result.citations):
        standing.result.warnings.append(
            f"A redirect link has no label and was not resolved, so its site is unknown. {_LEFT_OUT}"
        )
    for party, labels in sorted(standing.doubts.items()):
        if sites := list(dict.fromkeys(filter(None, labels))):
            whose = "yours" if party == ME else f"{parties.all[party].title}'s"
            standing.result.warnings.append(
                f"The vendor shows only the site ({', '.join(sites[:_NAMED_IN_A_WARNING])}), so it can't be told "
                f"whether the cited page is {whose}. {_LEFT_OUT}"
            )
