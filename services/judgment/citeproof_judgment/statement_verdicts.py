"""Putting a judgment on its statement: the verdict, the page's words that decide it, and what a reader should know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from citeproof.gateway.v1 import judgment_pb2 as pb
from citeproof_common.messages import UserMessage, get_message, join_messages, msg, set_message
from citeproof_common.verdicts import MIN_NEAREST_RELEVANCE
from citeproof_judgment.language.terms import terms
from citeproof_judgment.pipeline.index import Index

_MAX_QUOTE_CHARACTERS = 1000
_MAX_SENTENCES_QUOTED = 3
_MAX_PROBLEMS_LISTED = 3
# A word or two, such as a heading, would tell the reader nothing.
_MIN_NEAREST_TERMS = 3
_DECISIVE_VERDICTS = (pb.VERDICT_ENTAIL, pb.VERDICT_CONTRADICTED)


@dataclass(frozen=True, slots=True, eq=False)
class Page:
    """A cited page, or a document that the caller gave."""

    name: str
    # None if the page could not be read.
    index: Index | None
    # Why the page was not read, or was read only in part.
    problem: UserMessage | None


def fill_verdict(
    statement: pb.Statement, judgment: pb.Judgment, cited: Sequence[Page], *, has_own_sources: bool
) -> None:
    """Fill in a statement's verdict, quotation and reason from its judgment.

    A statement without sources of its own is left UNCITED, unless an inherited page supports or contradicts it.
    """
    opened = [page for page in cited if page.index is not None]
    pages = {f"D{number}": page for number, page in enumerate(opened, 1)}
    passed = _passed_evidence(judgment)

    # The silence of an inherited page, or of one that was read in part, proves nothing. Such a page counts only
    # where it settles the matter.
    counted_labels: set[str] = set()
    if judgment.verdict in _DECISIVE_VERDICTS:
        counted_labels.update(evidence.document for evidence in passed)
    if has_own_sources:
        counted_labels.update(label for label, page in pages.items() if not page.problem)
    if not counted_labels:
        leave_unjudged(statement, list_problems(cited), has_own_sources=has_own_sources)
        return

    supporting_labels = {evidence.document for evidence in passed if evidence.support != pb.VERDICT_CONTRADICTED}
    statement.verdict = judgment.verdict
    statement.score = judgment.score
    statement.pages_read = len(counted_labels)
    statement.pages_supporting = len(counted_labels & supporting_labels)
    if deciding := deciding_evidence(judgment):
        statement.quote = as_quote(deciding)
        statement.source_url = pages[deciding[0].document].name
        statement.quote_position = position_of(deciding)
    else:
        _fill_nearest_passage(statement, judgment, pages)

    counted_pages = [pages[label] for label in counted_labels]
    unread_pages = [page for page in cited if page.problem and page not in counted_pages]
    set_message(statement, "reason", join_messages(_notes(judgment, unread_pages)))


def leave_unjudged(statement: pb.Statement, reason: UserMessage, *, has_own_sources: bool) -> None:
    """Mark a statement UNCHECKED, or UNCITED if it only inherits its pages."""
    statement.verdict = pb.VERDICT_UNCHECKED if has_own_sources else pb.VERDICT_UNCITED
    set_message(statement, "reason", reason)


def list_problems(pages: Sequence[Page]) -> UserMessage:
    """Return the first few problems of these pages, each after its page's name."""
    problems = [join_messages([page.name, page.problem], ": ") for page in pages if page.problem]
    return join_messages(problems[:_MAX_PROBLEMS_LISTED])


def deciding_evidence(judgment: pb.Judgment) -> list[pb.Evidence]:
    """Return the evidence that decides the verdict, all from the page with the best evidence."""
    passed = _passed_evidence(judgment)
    if judgment.verdict == pb.VERDICT_CONTRADICTED:
        contradicted = {feature.id for feature in judgment.features if feature.status == pb.VERDICT_CONTRADICTED}
        return [evidence for evidence in passed if evidence.feature in contradicted][:1]
    by_start = {evidence.start: evidence for evidence in passed if evidence.document == passed[0].document}
    best = list(by_start.values())[:_MAX_SENTENCES_QUOTED]
    return sorted(best, key=lambda evidence: evidence.start)


def _fill_nearest_passage(statement: pb.Statement, judgment: pb.Judgment, pages: Mapping[str, Page]) -> None:
    candidates = [evidence for evidence in judgment.evidence if _is_worth_showing(evidence)]
    if not candidates:
        return
    nearest = max(candidates, key=lambda evidence: evidence.score)
    statement.nearest.quote = as_quote([nearest])
    statement.nearest.position = nearest.position
    statement.nearest.source_url = pages[nearest.document].name


def _is_worth_showing(evidence: pb.Evidence) -> bool:
    return evidence.score >= MIN_NEAREST_RELEVANCE and len(terms(evidence.content)) >= _MIN_NEAREST_TERMS


def _passed_evidence(judgment: pb.Judgment) -> list[pb.Evidence]:
    return [evidence for evidence in judgment.evidence if evidence.decision == pb.DECISION_PASS]


def position_of(quoted: Sequence[pb.Evidence]) -> str:
    """Return where some evidence stands, with each position once."""
    return "; ".join(dict.fromkeys(evidence.position for evidence in quoted))


def as_quote(quoted: Sequence[pb.Evidence]) -> str:
    """Return some evidence as one quotation on one line."""
    sentences = [" ".join(evidence.content.split()) for evidence in quoted]
    return " … ".join(sentences)[:_MAX_QUOTE_CHARACTERS]


def _notes(judgment: pb.Judgment, unread_pages: Sequence[Page]) -> list[UserMessage]:
    """Return what a reader should know about a verdict: missing features, cautions and unread pages."""
    notes = []
    if judgment.verdict == pb.VERDICT_PARTIAL:
        for feature in judgment.features:
            if feature.status == pb.VERDICT_NOT_FOUND:
                notes.append(msg("Not found: “{feature}”.", feature=feature.description.rstrip(".")))
    notes += dict.fromkeys(get_message(verification, "reason") for verification in judgment.verifications)
    if unread_pages and judgment.verdict != pb.VERDICT_ENTAIL:
        problems = list_problems(unread_pages)
        notes.append(msg("The statement also cites what could not be read: {problems}", problems=problems))
    return notes
