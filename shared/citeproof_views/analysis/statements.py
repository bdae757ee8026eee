"""The judged statements of an analysis: how many have each verdict, and the order in which to read them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from citeproof.gateway.v1 import analysis_pb2 as pb
from citeproof.gateway.v1 import judgment_pb2
from citeproof.gateway.v1.judgment_pb2 import VERDICT_ENTAIL, VERDICT_UNCITED, Statement, Verdict
from citeproof_common.messages import msg
from citeproof_common.verdicts import UNSUPPORTED, is_about_brand
from citeproof_views.analysis.engines import results_in_order
from citeproof_views.answers.layout import layout_of
from citeproof_views.formats import NO_VALUE, optional_percent
from citeproof_views.i18n import tr, translate
from citeproof_views.verdicts import BEST_FIRST, Tally, statement_tally, verdict_name

# In the order in which the counts are shown.
_MEANINGS = {
    judgment_pb2.VERDICT_ENTAIL: msg("The cited page says so."),
    judgment_pb2.VERDICT_PARTIAL: msg("The cited page says a part of it."),
    judgment_pb2.VERDICT_CONTRADICTED: msg("Wrong, according to the cited page."),
    judgment_pb2.VERDICT_NOT_FOUND: msg("The cited page does not say. It may still be true."),
    judgment_pb2.VERDICT_UNCITED: msg("No page is cited for it."),
    judgment_pb2.VERDICT_UNCHECKED: msg("Its page could not be read, or no judge saw it."),
}
_SHOWN_ONLY_IF_ANY = (judgment_pb2.VERDICT_PARTIAL, judgment_pb2.VERDICT_NOT_FOUND)


@dataclass(frozen=True)
class EngineStatement:
    """A statement, the engine that made it, and the addresses of the pages that it cites."""

    engine: str
    statement: Statement
    cited_urls: Sequence[str]


@dataclass(frozen=True)
class WrongStatement:
    """A statement about the brand that its source does not support, and every engine that made it."""

    statement: Statement
    # In the answer's own words.
    sentence: str
    engines: list[str] = field(default_factory=list)
    # The pages that those engines cite for it.
    urls: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class VerdictRow:
    """How many statements have a verdict, and what that verdict means."""

    verdict: Verdict.ValueType
    count: int
    meaning: str

    @property
    def key(self) -> str:
        """The verdict as a lower-case identifier, such as "not_found"."""
        return Verdict.Name(self.verdict).removeprefix("VERDICT_").lower()


def sentence(statement: Statement, result: pb.EngineResult) -> str:
    """Return one of a result's statements in the answer's own words."""
    return layout_of(result.answer).sentence(statement)


def cited_urls(statement: Statement, citations: Sequence[pb.UnifiedCitation]) -> list[str]:
    """Return the addresses of the pages that a statement cites, given all of its answer's citations."""
    return [citations[position - 1].clean_url for position in statement.citation_positions]


def verified(result: pb.EngineResult) -> Sequence[Statement]:
    """Return the statements that say something of an answer's citations. Those of a fact check alone do not."""
    return () if result.has_only_fact_checks else result.statements


def worst_first(analysis: pb.Analysis) -> list[EngineStatement]:
    """Return all statements: first what is wrong about the brand, and then the rest from the worst verdict on."""
    statements = [
        EngineStatement(engine, statement, cited_urls(statement, result.citations))
        for engine, result in results_in_order(analysis).items()
        for statement in verified(result)
    ]
    return sorted(statements, key=lambda entry: _urgency(entry.statement), reverse=True)


def needs_attention(statement: Statement) -> bool:
    """Return whether a statement is wrong or unchecked, or is about the brand and passed only with a caution."""
    if statement.verdict == VERDICT_ENTAIL:
        return is_about_brand(statement) and bool(statement.reason)
    return statement.verdict != VERDICT_UNCITED


def wrong_about_brand(analysis: pb.Analysis) -> list[WrongStatement]:
    """Return what is wrongly said about the brand, the worst first. A sentence is listed once for each verdict."""
    found: dict[tuple[str, Verdict.ValueType], WrongStatement] = {}
    for engine, result in results_in_order(analysis).items():
        for statement in filter(_is_wrong_about_brand, result.statements):
            words = sentence(statement, result)
            wrong = found.setdefault((words, statement.verdict), WrongStatement(statement, words))
            if engine not in wrong.engines:
                wrong.engines.append(engine)
            wrong.urls.extend([url for url in cited_urls(statement, result.citations) if url not in wrong.urls])
    return sorted(found.values(), key=lambda wrong: _urgency(wrong.statement), reverse=True)


def unsupported(result: pb.EngineResult) -> list[Statement]:
    """Return an answer's statements that their sources do not support, those about the brand first."""
    statements = [statement for statement in result.statements if statement.verdict in UNSUPPORTED]
    return sorted(statements, key=is_about_brand, reverse=True)


def verdict_rows(summary: pb.Summary) -> list[VerdictRow]:
    """Return the API's count of each verdict. The counts add up to the number of statements.

    Supported, contradicted, uncited and unchecked are returned even when they are zero.
    """
    counts = {entry.verdict: entry.count for entry in summary.verdict_counts}
    return [
        VerdictRow(verdict, counts.get(verdict, 0), translate(meaning))
        for verdict, meaning in _MEANINGS.items()
        if verdict in counts or verdict not in _SHOWN_ONLY_IF_ANY
    ]


def tally(summary: pb.Summary) -> Tally:
    """Return the same counts as one line."""
    rows = verdict_rows(summary)
    parts = [(row.verdict, tr("{count} {verdict}", count=row.count, verdict=verdict_name(row.verdict))) for row in rows]
    return replace(statement_tally({row.verdict: row.count for row in rows}), parts=parts)


def nothing_checked_notice(summary: pb.Summary) -> str:
    """Return a warning if there are statements, and none has a verdict from a page. Otherwise it is empty."""
    if not summary.statement_count or any(_is_checked(entry.verdict) for entry in summary.verdict_counts):
        return ""
    return tr("No sentence could be checked against a page, so these counts do not say whether the answers are right.")


def recall(result: pb.EngineResult) -> str:
    """Return an answer's citation recall, or a dash if nothing was checked. Its 0% would read as "all wrong"."""
    if not any(_is_checked(statement.verdict) for statement in result.statements):
        return NO_VALUE
    return optional_percent(result, "citation_recall")


def _is_checked(verdict: Verdict.ValueType) -> bool:
    return verdict == VERDICT_ENTAIL or verdict in UNSUPPORTED


def _urgency(statement: Statement) -> tuple[bool, int]:
    return _is_wrong_about_brand(statement), BEST_FIRST.index(statement.verdict)


def _is_wrong_about_brand(statement: Statement) -> bool:
    return is_about_brand(statement) and statement.verdict in UNSUPPORTED
