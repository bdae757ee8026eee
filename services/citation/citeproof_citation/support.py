"""How well the pages that an answer cites support its statements."""

from bisect import bisect_left
from collections.abc import Sequence

from citeproof.gateway.v1.analysis_pb2 import EngineResult, Summary
from citeproof.gateway.v1.judgment_pb2 import VERDICT_ENTAIL, VERDICT_UNCHECKED, Statement
from citeproof.judgment.v1.judgment_pb2 import CheckedFacts, FoundBrands, JudgedAnswer
from citeproof_citation.brands.finder import TooManyMatches
from citeproof_citation.parties import ME, Parties
from citeproof_common.messages import add_messages, get_messages


def add_statements(result: EngineResult, judged: JudgedAnswer, my_mentions: Sequence[int], parties: Parties) -> None:
    """Add the judged statements to a result, and mark those about my brand.

    `my_mentions` are the offsets at which the brand's names start, in order.
    """
    result.statements.extend(judged.statements)
    add_judging_notes(result, judged)
    mark_about_brand(result.statements, my_mentions, parties)
    fill_support(result, result.statements)


def add_judging_notes(result: EngineResult, work: JudgedAnswer | CheckedFacts | FoundBrands) -> None:
    """Add the warnings and the cost of one piece of the judgment service's work to a result."""
    add_messages(result, "warnings", [note for note in get_messages(work, "warnings") if note not in result.warnings])
    if work.HasField("cost_usd"):
        result.judging_cost_usd = round(result.judging_cost_usd + work.cost_usd, 8)


def mark_about_brand(statements: Sequence[Statement], my_mentions: Sequence[int], parties: Parties) -> None:
    """Mark the statements that name my brand, and those that have it as their subject."""
    subjects = {statement.subject for statement in statements if statement.subject}
    my_subjects = {subject for subject in subjects if _names_my_brand(subject, parties)}
    for statement in statements:
        statement.mentions_brand = bisect_left(my_mentions, statement.start) < bisect_left(my_mentions, statement.end)
        statement.about_brand = statement.mentions_brand or statement.subject in my_subjects


def _names_my_brand(subject: str, parties: Parties) -> bool:
    try:
        return any(mention.brand == ME for mention in parties.brands.mentions(subject))
    except TooManyMatches:  # the answer's own result warns of it
        return False


def fill_support(figures: EngineResult | Summary, statements: Sequence[Statement]) -> None:
    """Set citation recall and precision from the statements. A figure with no denominator stays unset."""
    checked = [statement for statement in statements if statement.verdict != VERDICT_UNCHECKED]
    if checked:
        supported = sum(statement.verdict == VERDICT_ENTAIL for statement in checked)
        figures.citation_recall = 100 * supported / len(checked)
    pages_read = sum(statement.pages_read for statement in checked)
    if pages_read:
        figures.citation_precision = 100 * sum(statement.pages_supporting for statement in checked) / pages_read
