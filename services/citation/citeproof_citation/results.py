"""One engine's result: its citations, and where each party stands in its answer."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from statistics import fmean

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1.brand_pb2 import NamedBrand
from citeproof.provider.v1.provider_pb2 import Answer, Span
from citeproof_citation.brands.finder import Mention, TooManyMatches
from citeproof_citation.pages import Locator, Page
from citeproof_citation.parties import ME, Parties
from citeproof_common.messages import (
    UserMessage,
    add_messages,
    get_message,
    get_messages,
    join_messages,
    msg,
    set_message,
)

_CONTEXT_CHARACTERS = 50
_MAX_CONTEXTS = 10_000
_MAX_SPANS = 1_000
_MAX_SITES_IN_WARNING = 3
_LEFT_OUT = msg("This engine is left out of the citation rates that it could change.")

# Built once and merged into each citation, since a monitor's report scores very many.
_UNOPENED_PAGE = pb.UnifiedCitation(url_check=pb.URL_CHECK_UNCHECKED)
set_message(_UNOPENED_PAGE, "url_check_detail", msg("not opened"))


@dataclass(slots=True)
class Standing:
    """Where each party stands in one successful answer. The mappings are keyed by index into `Parties.all`."""

    engine: str
    result: pb.EngineResult
    citations: dict[int, list[pb.UnifiedCitation]] = field(default_factory=lambda: defaultdict(list))
    # The sites of citations that may or may not be the party's.
    doubts: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    mentions: Counter[int] = field(default_factory=Counter)
    # A name that two parties share is still one mention.
    all_mentions: int = 0
    # The offset at which each mention of my brand starts.
    my_mentions: list[int] = field(default_factory=list)
    # Every party's mentions, in text order.
    places: list[Mention] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    # If the answer was read for brands: each named party's row of `result.brands`, and all the rows' mentions.
    brands: dict[int, NamedBrand] = field(default_factory=dict)
    all_brands_mentions: int = 0


def fill_result(result: pb.EngineResult, answer: Answer, parties: Parties, locator: Locator) -> Standing | None:
    """Fill in `result`, all but its grades, and return the standing. Return None if the engine failed."""
    result.model = answer.model
    result.response_time_ms = answer.response_time_ms
    result.search_queries.extend(answer.search_queries)
    add_messages(result, "warnings", get_messages(answer, "warnings"))
    if answer.HasField("cost_usd"):
        result.cost_usd = answer.cost_usd
    if answer.HasField("failure"):
        set_message(result, "error", get_message(answer.failure, "message"))
        result.error_kind = answer.failure.kind
        return None

    text = answer.text  # each read of a protobuf string decodes it again
    result.success = True
    result.answer = text
    standing = Standing(answer.engine, result, pages=locator.pages(answer))
    for page in standing.pages:
        if page.cited:
            _add_citation(standing, page, text, parties)
        else:
            _add_retrieved(standing, page, parties)
    _fill_my_citations(standing)
    _fill_mentions(standing, text, parties)
    _warn_of_doubts(standing, parties)
    return standing


def _add_citation(standing: Standing, page: Page, text: str, parties: Parties) -> None:
    position = len(standing.result.citations) + 1
    citation = standing.result.citations.add(id=f"{standing.engine}-{position}", position=position)
    _fill_page_details(citation, page, standing.engine)
    spans: dict[tuple[int, int], Span] = {}
    for source in page.sources:
        for span in source.spans:
            spans.setdefault((span.start, span.end), span)
    for start, end in sorted(spans):
        span = spans[start, end]
        text_span = citation.text_spans.add(start=start, end=end, text=text[start:end])
        if span.HasField("confidence"):
            text_span.confidence = span.confidence
            citation.confidence_scores.append(text_span.confidence)
    citation.mention_count = len(spans)
    if citation.confidence_scores:
        citation.avg_confidence = fmean(citation.confidence_scores)
    for party, is_certain in parties.owners(page.place):
        if is_certain:
            standing.citations[party].append(citation)
        else:
            standing.doubts[party].append(citation.domain)


def _add_retrieved(standing: Standing, page: Page, parties: Parties) -> None:
    result = standing.result
    retrieved = result.retrieved.add(id=f"{standing.engine}-r{len(result.retrieved) + 1}")
    _fill_page_details(retrieved, page, standing.engine)
    if any(party == ME and is_certain for party, is_certain in parties.owners(page.place)):
        result.my_domain_retrieved = True


def _fill_page_details(citation: pb.UnifiedCitation, page: Page, engine: str) -> None:
    citation.source = engine
    citation.url = page.sources[0].url
    citation.clean_url = page.place.url.clean
    citation.domain = page.place.domain
    citation.site = page.place.site
    for source in reversed(page.sources):  # so that the first to give a detail is the one that stays
        for detail in ("title", "snippet", "published_date"):
            if value := getattr(source, detail):
                setattr(citation, detail, value)
    citation.grade = pb.GRADE_UNGRADED
    if page.check is None:
        citation.MergeFrom(_UNOPENED_PAGE)
        return
    citation.url_check = page.check.result
    if page.check.detail:
        set_message(citation, "url_check_detail", get_message(page.check, "detail"))


def _fill_my_citations(standing: Standing) -> None:
    result = standing.result
    mine = standing.citations.get(ME, [])
    result.my_domain_cited = bool(mine)
    result.my_domain_uncertain = ME in standing.doubts
    result.my_domain_positions.extend(citation.position for citation in mine)
    result.my_domain_confidence.extend(
        citation.avg_confidence for citation in mine if citation.HasField("avg_confidence")
    )


def _fill_mentions(standing: Standing, text: str, parties: Parties) -> None:
    try:
        mentions = parties.brands.mentions(text)
    except TooManyMatches:
        warning = msg("Brands were not counted: the names' letters occur too often in this answer.")
        add_messages(standing.result, "warnings", [warning])
        return
    standing.places = mentions
    standing.mentions.update(mention.brand for mention in mentions)
    standing.all_mentions = len({mention.start for mention in mentions})
    mine = [mention for mention in mentions if mention.brand == ME]
    if not mine:
        return
    standing.my_mentions = [mention.start for mention in mine]
    result = standing.result
    result.brand_mentioned = True
    result.brand_mention_count = len(mine)
    result.brand_rank = list(standing.mentions).index(ME) + 1  # a Counter keeps the order of first sight
    for start, end, _ in mine[:_MAX_SPANS]:
        result.brand_mention_spans.add(start=start, end=end, text=text[start:end])
    result.brand_mention_context.extend(
        text[max(start - _CONTEXT_CHARACTERS, 0) : end + _CONTEXT_CHARACTERS] for start, end, _ in mine[:_MAX_CONTEXTS]
    )


def _warn_of_doubts(standing: Standing, parties: Parties) -> None:
    """Add a warning for each reason why the owner of a cited page can't be told."""
    reasons = []
    if any(not citation.domain for citation in standing.result.citations):
        reasons.append(msg("A redirect link has no label and was not resolved, so its site is unknown."))
    for party, labels in sorted(standing.doubts.items()):
        sites = list(dict.fromkeys(label for label in labels if label))
        if sites:
            reasons.append(_only_site_is_shown(sites, party, parties))
    add_messages(standing.result, "warnings", [join_messages([reason, _LEFT_OUT]) for reason in reasons])


def _only_site_is_shown(sites: list[str], party: int, parties: Parties) -> UserMessage:
    listed = ", ".join(sites[:_MAX_SITES_IN_WARNING])
    if party == ME:
        return msg(
            "The vendor shows only the site ({sites}), so it can't be told whether the cited page is yours.",
            sites=listed,
        )
    return msg(
        "The vendor shows only the site ({sites}), so it can't be told whether the cited page is {rival}'s.",
        sites=listed,
        rival=parties.all[party].title,
    )
