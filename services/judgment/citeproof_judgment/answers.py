"""Judging each statement of an answer against the pages that it cites."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import JudgeAnswerRequest, JudgedAnswer
from citeproof_common.messages import UserMessage, add_messages, msg, set_message
from citeproof_common.text.answer_sentences import AnswerSentence
from citeproof_common.text.statements import read_sentences
from citeproof_judgment.answer_reading import (
    MAX_PAGES_PER_STATEMENT,
    MAX_STATEMENTS_JUDGED,
    read_pages,
    read_statements,
)
from citeproof_judgment.cached_judging import CachedJudging
from citeproof_judgment.context.statements import MAX_STATEMENT_CHARACTERS, InContext
from citeproof_judgment.judging_session import JudgingSession
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.pipeline.claim_state import ClaimState, label_sources
from citeproof_judgment.statement_verdicts import Page, fill_verdict, leave_unjudged, list_problems
from citeproof_judgment.storage.index_cache import IndexCache, named_warnings
from citeproof_judgment.storage.verdict_cache import VerdictCache


@dataclass(frozen=True, slots=True)
class _Task:
    """A statement that is to be judged."""

    statement: pb.Statement
    cited: Sequence[Page]
    state: ClaimState
    # False when the statement only inherits its pages from a neighbour's citation.
    has_own_sources: bool


async def judge_answer(
    request: JudgeAnswerRequest, index_cache: IndexCache, session: JudgingSession, verdict_cache: VerdictCache
) -> JudgedAnswer:
    """Split an answer into statements, and give each a verdict."""
    sentences = await asyncio.to_thread(read_sentences, request.answer, request.citations)
    documents = await _read_documents(request, index_cache, session)
    cited_positions = {position for sentence in sentences for position in sentence.cited}
    pages = await read_pages(request, cited_positions, index_cache)

    statements, tasks = await asyncio.to_thread(_prepare, request, sentences, pages, documents)
    judging = CachedJudging(request, session, verdict_cache)
    judgments = await judging.judge_all([task.state for task in tasks])
    for task, judgment in zip(tasks, judgments, strict=True):
        if judgment is not None:
            fill_verdict(task.statement, judgment, task.cited, has_own_sources=task.has_own_sources)
        else:
            task.statement.verdict = pb.VERDICT_UNCHECKED
            set_message(task.statement, "reason", msg("No judge was available."))

    judged = JudgedAnswer(statements=statements, cost_usd=session.cost_usd)
    if judging.failure:
        add_messages(judged, "warnings", [msg("Statements were left unchecked: {cause}", cause=judging.failure)])
    add_messages(judged, "warnings", session.warnings)
    return judged


async def _read_documents(request: JudgeAnswerRequest, index_cache: IndexCache, session: JudgingSession) -> list[Page]:
    """Read the documents that the caller gave as sources of every statement."""
    indexes = await index_cache.index_documents(request.terms.workspace, request.documents, session.embed)
    documents = []
    for source, index in zip(request.documents, indexes, strict=True):
        documents.append(Page(source.name, index, index.document.withheld))
        session.warn(*named_warnings(source.name, index.document))
    return documents


def _prepare(
    request: JudgeAnswerRequest,
    sentences: Sequence[AnswerSentence],
    pages: dict[int, Page],
    documents: Sequence[Page],
) -> tuple[list[pb.Statement], list[_Task]]:
    """Return every statement, and a task for each that can be judged. The others get their verdicts here."""
    brands = Brands([brand.names for brand in request.brands])
    statements_and_readings = read_statements(request, sentences, brands, [*pages.values(), *documents])
    tasks: list[_Task] = []
    # Statements with a citation of their own come first, in case there are too many.
    for statement, reading in sorted(statements_and_readings, key=lambda pair: pair[0].citation_inherited):
        cited = [pages[position] for position in statement.citation_positions[:MAX_PAGES_PER_STATEMENT]]
        cited += documents
        has_own_sources = bool(documents) or not statement.citation_inherited
        if not cited:
            statement.verdict = pb.VERDICT_UNCITED
        elif reason := _reason_not_to_judge(statement.words, cited, len(tasks)):
            leave_unjudged(statement, reason, has_own_sources=has_own_sources)
        else:
            state = _claim_state_of(reading, cited, brands)
            tasks.append(_Task(statement, cited, state, has_own_sources))
    return [statement for statement, _ in statements_and_readings], tasks


def _reason_not_to_judge(words: str, cited: Sequence[Page], judged_so_far: int) -> UserMessage | None:
    if all(page.index is None for page in cited):
        return list_problems(cited)
    if len(words) > MAX_STATEMENT_CHARACTERS or not any(map(str.isalnum, words)):
        return msg("The statement is too long to judge, or holds no words.")
    if judged_so_far >= MAX_STATEMENTS_JUDGED:
        return msg("Only the first {count} statements are judged.", count=MAX_STATEMENTS_JUDGED)
    return None


def _claim_state_of(reading: InContext, cited: Sequence[Page], brands: Brands) -> ClaimState:
    return ClaimState(
        claim=reading.words,
        sources=label_sources(page.index for page in cited if page.index is not None),
        is_from_answer=True,
        is_table_row=bool(reading.cells),
        subject=reading.subject,
        as_written=reading.as_written,
        brands=brands,
        given=reading.clauses(),
    )
