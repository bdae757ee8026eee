"""An analysis that an earlier release stored gets the same counts as one that is scored today."""

from types import SimpleNamespace

import pytest

from citeproof.citation.v1.citation_pb2 import ScoreRequest, Targets
from citeproof.gateway.v1 import gateway_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Analysis
from citeproof.gateway.v1.judgment_pb2 import VERDICT_CONTRADICTED, VERDICT_ENTAIL, VERDICT_UNCITED, Statement
from citeproof.judgment.v1.judgment_pb2 import JudgedAnswer
from citeproof.provider.v1.provider_pb2 import Answer, Source
from citeproof_app.mcp.analysis_results import analysis_result
from citeproof_citation.figures import score
from citeproof_common.summary_counts import fill_missing_counts
from citeproof_gateway import gateway_service

MY_DOMAIN = "blog.naver.com/hanbit"
MINE = Source(url=f"https://{MY_DOMAIN}/1", cited=True)
MAYBE_MINE = Source(
    url="https://vertexaisearch.cloud.google.com/grounding-api-redirect/a", cited=True, site_label="naver.com"
)
ADDED_FIELDS = """citation_rate_denominator my_domain_uncertain_count unique_sites_cited brand_mentions
    statement_count verdict_counts brand_statements""".split()


@pytest.fixture
def current():
    verdicts = (VERDICT_ENTAIL, VERDICT_CONTRADICTED, VERDICT_UNCITED)
    request = ScoreRequest(
        targets=Targets(my_domain=MY_DOMAIN, my_brand="Hanbit"),
        answers=[
            Answer(engine="certain", text="Hanbit pays.", sources=[MINE]),
            Answer(engine="uncertain", text="Words.", sources=[MAYBE_MINE]),
            Answer(engine="both", text="Words.", sources=[MAYBE_MINE, MINE]),
            Answer(engine="neither", text="Words."),
        ],
        judged={"certain": JudgedAnswer(statements=[Statement(end=12, verdict=verdict) for verdict in verdicts])},
    )
    analysis = score(request).figures
    analysis.my_domain = MY_DOMAIN
    return analysis


@pytest.fixture
def stored(current):
    analysis = Analysis.FromString(current.SerializeToString())
    for field in ADDED_FIELDS:
        analysis.summary.ClearField(field)
    return analysis


def test_counts_are_those_of_today(current, stored):
    fill_missing_counts(stored)
    assert stored == current
    counts = stored.summary.brand_statements
    assert (counts.supported, counts.checked, counts.uncited_or_unchecked) == (1, 2, 1)


def test_a_listed_analysis_gets_its_denominator_without_results(stored):
    stored.ClearField("results")
    fill_missing_counts(stored)
    assert (stored.summary.citation_rate_denominator, stored.summary.my_domain_uncertain_count) == (3, 1)
    assert not stored.summary.HasField("unique_sites_cited")


def test_counts_are_not_added_twice(current):
    before = Analysis.FromString(current.SerializeToString())
    fill_missing_counts(current)
    assert current == before


async def test_every_rpc_that_returns_an_analysis_fills_them_in(stored, monkeypatch):
    async def get(*_):
        return stored

    async def page(*_):
        return pb.ListAnalysesResponse(analyses=[stored])

    async def stream(*_):
        yield stored

    monkeypatch.setattr(gateway_service, "workspace", lambda: "default")
    analyses = SimpleNamespace(analyze=get, get=get, reanalyze=get, page=page, stream=stream)
    service = gateway_service.GatewayService(None, analyses, None)
    context = SimpleNamespace(time_remaining=lambda: None)
    returned = [
        (await service.Analyze(pb.AnalyzeRequest(), context)).analysis,
        (await service.GetAnalysis(pb.GetAnalysisRequest(), context)).analysis,
        (await service.Reanalyze(pb.ReanalyzeRequest(), context)).analysis,
        *(await service.ListAnalyses(pb.ListAnalysesRequest(), context)).analyses,
        *[event.analysis async for event in service.AnalyzeStream(pb.AnalyzeRequest(), context)],
    ]
    assert [analysis.summary.citation_rate_denominator for analysis in returned] == [3] * 5


def test_a_client_shows_the_right_figure_for_an_older_gateways_analysis(current):
    for field in ADDED_FIELDS:
        current.summary.ClearField(field)
    assert "is cited by 2 of 3 engines" in analysis_result(current)["figures"][0]
