"""Judging each statement of an answer against the pages that it cites."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from citeproof._errors import CiteproofError
from citeproof._text.statements import split_statements
from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof.judgment.v1.judgment_pb2 import JudgeAnswerRequest, JudgedAnswer
from citeproof_judgment.documents.document import Unreadable
from citeproof_judgment.hearing import Hearing, all_or_none
from citeproof_judgment.pipeline.case import Case, labelled
from citeproof_judgment.pipeline.index import Index
from citeproof_judgment.shelf import Shelf

_MOST_JUDGED = 500
_MOST_PAGES_EACH = 20
_LONGEST_STATEMENT = 2000
_LONGEST_QUOTE = 1000
_MOST_CHARACTERS_READ = 20_000_000
_DECISIVE = (pb.VERDICT_ENTAIL, pb.VERDICT_CONTRADICTED)


@dataclass(frozen=True, slots=True)
class _Page:
    name: str
    index: Index | None
    # Why it was not read, or not all of it.
    problem: str


async def judge_answer(request: JudgeAnswerRequest, shelf: Shelf, hearing: Hearing) -> JudgedAnswer:
    stated = await asyncio.to_thread(split_statements, request.answer, request.citations)
    given = await shelf.documents(request.terms.workspace, request.documents, hearing.embed)
    common = [
        _Page(each.name, index, index.document.withheld) for each, index in zip(request.documents, given, strict=True)
    ]
    pages = await _read_pages(request, {at for each in stated for at in each.citation_positions}, shelf)
    failures: list[str] = []

    async def judge(statement: pb.Statement, cited: Sequence[_Page]) -> None:
        try:
            if not failures:
                return await _judge(statement, cited, hearing)
        except CiteproofError as error:
            if not request.or_unchecked:
                raise
            failures.append(str(error))
        statement.verdict, statement.reason = pb.VERDICT_UNCHECKED, "no judge could be had"
        return None

    work: list[tuple[pb.Statement, list[_Page]]] = []
    for statement in stated:
        cited = [*(pages[at] for at in statement.citation_positions[:_MOST_PAGES_EACH]), *common]
        statement.verdict = pb.VERDICT_UNCHECKED if cited else pb.VERDICT_UNCITED
        if cited and not (reason := _why_not(statement.words, cited, len(work))):
            work.append((statement, cited))
        elif cited:
            statement.reason = reason
    # The first goes alone, so that a judge which can't be had is found out once.
    for batch in (work[:1], work[1:]):
        await all_or_none(judge(*each) for each in batch)
    warnings = [*(f"Statements were left unchecked: {each}" for each in failures[:1]), *hearing.warnings]
    return JudgedAnswer(statements=stated, warnings=warnings, cost_usd=hearing.cost_usd)


async def _read_pages(request: JudgeAnswerRequest, wanted: set[int], shelf: Shelf) -> dict[int, _Page]:
    pages, room = {}, _MOST_CHARACTERS_READ
    for citation, source in zip(request.citations, request.pages, strict=True):
        if citation.position not in wanted:
            continue
        try:
            if room < 0:
                raise Unreadable("the answer's pages together are too long")
            index = await shelf.index(request.terms.workspace, source)
            room -= len(index.document.text)
            pages[citation.position] = _Page(source.name, index, index.document.withheld)
        except Unreadable as error:
            pages[citation.position] = _Page(source.name, None, str(error))
    return pages


def _why_not(words: str, cited: Sequence[_Page], judged: int) -> str:
    if all(page.index is None for page in cited):
        return _problems(cited)
    if len(words) > _LONGEST_STATEMENT or not any(map(str.isalnum, words)):
        return "it is too long to judge, or holds no words"
    return f"only the first {_MOST_JUDGED} statements are judged" if judged >= _MOST_JUDGED else ""


async def _judge(statement: pb.Statement, cited: Sequence[_Page], hearing: Hearing) -> None:
    opened = [page for page in cited if page.index is not None]
    sources = labelled(page.index for page in opened if page.index is not None)
    judgment = await hearing.judge(Case(claim=statement.words, sources=sources))
    pages = {f"D{number}": page for number, page in enumerate(opened, 1)}
    passed = [each for each in judgment.evidence if each.decision == pb.DECISION_PASS]
    # What a teaser leaves out tells nothing, so it counts only where it settles the matter.
    decisive = {each.document for each in passed if judgment.verdict in _DECISIVE}
    read = {label for label, page in pages.items() if not page.problem or label in decisive}
    unread = [page for page in cited if all(page is not pages[label] for label in read)]
    if not read:
        statement.reason = _problems(unread)
        return
    statement.verdict, statement.score, statement.pages_read = judgment.verdict, judgment.score, len(read)
    statement.pages_supporting = len(
        read & {each.document for each in passed if each.support != pb.VERDICT_CONTRADICTED}
    )
    if quoted := _quoted(judgment, passed):
        statement.quote = " … ".join(" ".join(each.content.split()) for each in quoted)[:_LONGEST_QUOTE]
        statement.source_url, statement.quote_position = (
            pages[quoted[0].document].name,
            "; ".join(dict.fromkeys(each.position for each in quoted)),
        )
    statement.reason = " ".join(_notes(judgment, unread))


def _quoted(judgment: pb.Judgment, passed: Sequence[pb.Evidence]) -> list[pb.Evidence]:
    """What decides the verdict, from the one page that says the most to the point."""
    if judgment.verdict == pb.VERDICT_CONTRADICTED:
        denied = {each.id for each in judgment.features if each.status == pb.VERDICT_CONTRADICTED}
        return [each for each in passed if each.feature in denied][:1]
    on_page = {each.start: each for each in passed if each.document == passed[0].document}
    return sorted(list(on_page.values())[:3], key=lambda each: each.start)


def _notes(judgment: pb.Judgment, unread: Sequence[_Page]) -> list[str]:
    notes = list(dict.fromkeys(each.reason for each in judgment.verifications))
    if judgment.verdict == pb.VERDICT_PARTIAL:
        missing = (each.description for each in judgment.features if each.status == pb.VERDICT_NOT_FOUND)
        notes[:0] = [f"Not found: “{each.rstrip('.')}”." for each in missing]
    if unread and judgment.verdict != pb.VERDICT_ENTAIL:
        notes.append(f"It also cites what could not be read: {_problems(unread)}.")
    return notes


def _problems(pages: Sequence[_Page]) -> str:
    return "; ".join(f"{page.name}: {page.problem}" for page in pages[:3])
