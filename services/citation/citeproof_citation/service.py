"""The citation service's RPCs."""

import asyncio
import importlib
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from citeproof.citation.v1 import citation_pb2 as pb
from citeproof.citation.v1 import citation_pb2_grpc as rpc
from citeproof.gateway.v1.analysis_pb2 import UnifiedCitation
from citeproof.gateway.v1.judgment_pb2 import VERDICT_UNCHECKED
from citeproof.judgment.v1.judgment_pb2 import Brand, JudgedAnswer
from citeproof_citation import urls
from citeproof_citation.brands.finder import TooManyMatches
from citeproof_citation.figures import score
from citeproof_citation.pages import Locator
from citeproof_citation.parties import parse_field, parties_of
from citeproof_citation.rivals import distinct_rivals
from citeproof_citation.scopes import parse_filter
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import add_messages, msg, set_message
from citeproof_common.runtime.compute import compute
from citeproof_common.runtime.handlers import Context
from citeproof_common.runtime.serving import Service
from citeproof_common.runtime.settings import Environment
from citeproof_common.text.statements import split_statements

# How much more a byte of names costs than a byte of answer.
_NAME_COST = 30


class CitationService(rpc.CitationServiceServicer):
    async def CheckTargets(self, request: pb.CheckTargetsRequest, context: Context) -> pb.CheckTargetsResponse:
        return await compute(request.ByteSize() * _NAME_COST, partial(_check_targets, request))

    async def ListLinks(self, request: pb.ListLinksRequest, context: Context) -> pb.ListLinksResponse:
        links = await compute(request.ByteSize(), partial(Locator().links_to_open, request.answers, request.skip_urls))
        return pb.ListLinksResponse(links=links)

    async def MatchPages(self, request: pb.MatchPagesRequest, context: Context) -> pb.MatchPagesResponse:
        return await compute(request.ByteSize(), partial(_match_pages, request))

    async def FindMentions(self, request: pb.FindMentionsRequest, context: Context) -> pb.FindMentionsResponse:
        return await asyncio.to_thread(_find_mentions, request)

    async def ListStatements(self, request: pb.ListStatementsRequest, context: Context) -> pb.ListStatementsResponse:
        return pb.ListStatementsResponse(unjudged=await asyncio.to_thread(_unjudged, request))

    async def Score(self, request: pb.ScoreRequest, context: Context) -> pb.ScoreResponse:
        return await compute(request.ByteSize() + request.targets.ByteSize() * _NAME_COST, partial(score, request))

    async def AddUp(self, request: pb.AddUpRequest, context: Context) -> pb.AddUpResponse:
        return pb.AddUpResponse(tally=await asyncio.to_thread(lambda: _reports().add_up(request)))

    async def MakeReport(self, request: pb.MakeReportRequest, context: Context) -> pb.MakeReportResponse:
        return pb.MakeReportResponse(report=await asyncio.to_thread(lambda: _reports().make_report(request)))

    async def ExplainFigure(self, request: pb.ExplainFigureRequest, context: Context) -> pb.ExplainFigureResponse:
        response: pb.ExplainFigureResponse = await asyncio.to_thread(lambda: _reports().explain_figure(request))
        return response

    async def FindCells(self, request: pb.FindCellsRequest, context: Context) -> pb.FindCellsResponse:
        response: pb.FindCellsResponse = await asyncio.to_thread(lambda: _reports().find_cells(request))
        return response

    async def ScoreAnswers(self, request: pb.ScoreAnswersRequest, context: Context) -> pb.ScoreAnswersResponse:
        return pb.ScoreAnswersResponse(answers=await asyncio.to_thread(lambda: _reports().score_answers(request)))

    async def ScoreVerdicts(self, request: pb.ScoreVerdictsRequest, context: Context) -> pb.ScoreVerdictsResponse:
        return pb.ScoreVerdictsResponse(
            figures=await asyncio.to_thread(lambda: _reports().score_verdicts(request.rows))
        )


def _reports() -> Any:
    """Return the `reports` package, which is imported on first use because numpy is slow to load."""
    return importlib.import_module("citeproof_citation.reports")


def _check_targets(request: pb.CheckTargetsRequest) -> pb.CheckTargetsResponse:
    rivals, warnings = distinct_rivals(request.targets)
    for index, url in enumerate(request.source_urls):
        if not urls.parse(url):
            raise invalid(f"sources[{index}].url", msg("{url} is not an http or https URL.", url=quoted(url)))
    allowed = _parse_filters(request.allowed_domains, "allowedDomains")
    blocked = _parse_filters(request.blocked_domains, "blockedDomains")
    in_both = set(allowed) & set(blocked)
    if in_both:
        problem = msg(
            "{domain} is among the allowed domains too. Remove it from one list.", domain=quoted(min(in_both))
        )
        raise invalid("blockedDomains", problem)
    response = pb.CheckTargetsResponse(allowed_domains=allowed, blocked_domains=blocked, competitors=rivals)
    add_messages(response, "warnings", warnings)
    return response


def _match_pages(request: pb.MatchPagesRequest) -> pb.MatchPagesResponse:
    pages = Locator(request.checks).find_among(request.answer, request.urls)
    return pb.MatchPagesResponse(citations=_citations(request), pages=pages)


def _find_mentions(request: pb.FindMentionsRequest) -> pb.FindMentionsResponse:
    parties = parties_of(request.targets)
    response = pb.FindMentionsResponse(brands=[Brand(names=party.names) for party in parties.all])
    with suppress(TooManyMatches):  # the answer's result warns of it
        for start, end, party in parties.brands.mentions(request.answer):
            response.brands[party].mentions.add(start=start, end=end)
    return response


def _unjudged(request: pb.ListStatementsRequest) -> JudgedAnswer:
    statements = split_statements(request.answer.text, _citations(request))
    for statement in statements:
        statement.verdict = VERDICT_UNCHECKED
        set_message(statement, "reason", msg("No judge was available."))
    return JudgedAnswer(statements=statements)


def _citations(request: pb.MatchPagesRequest | pb.ListStatementsRequest) -> Sequence[UnifiedCitation]:
    figures = score(pb.ScoreRequest(answers=[request.answer], checks=request.checks)).figures
    return figures.results[request.answer.engine].citations


def _parse_filters(domains: Iterable[str], field: str) -> list[str]:
    return list(dict.fromkeys(parse_field(parse_filter, domain, field) for domain in domains))


@asynccontextmanager
async def open_service(environment: Environment) -> AsyncIterator[Service]:
    yield Service(
        descriptors=[pb.DESCRIPTOR.services_by_name["CitationService"]],
        register=partial(rpc.add_CitationServiceServicer_to_server, CitationService()),
    )
